"""The rows for Stable-Baselines3 and sb3-contrib, whose releases bear the same numbers."""

from __future__ import annotations

from functools import cache
from typing import Any

from packaging.version import Version

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.gym_paths import INTERNAL, Replacement
from rl_migrate.compat.catalogue.packages import LEFT_GYM
from rl_migrate.compat.catalogue.read_releases import ReadReleases
from rl_migrate.compat.catalogue.storage import curated, version

PACKAGE = "stable-baselines3"
MODULES = ("stable_baselines3", "sb3_contrib")
VEC_ENV = "stable_baselines3.common.vec_env.VecEnv"
READ = ReadReleases((PACKAGE,))
_PREFIXES = tuple(f"{each}." for each in MODULES)


def is_own(path: str) -> bool:
    return path.startswith(_PREFIXES)


def first_for_gymnasium() -> Version:
    return version(LEFT_GYM[PACKAGE])


def change(name: str) -> dict[str, Any]:
    found: dict[str, Any] = curated("sb3")["change"][name]
    return found


def rows(kind: str, path: str | None = None) -> list[dict[str, Any]]:
    """With a path, those that are on its class or function, on a base, or on everything."""
    names = lineage(path or "")
    return [row for row in curated("sb3")[kind] if path is None or not set(row.get("on", names)).isdisjoint(names)]


def keyword(name: str | None) -> dict[str, Any]:
    """The row of a parameter that went, or an empty one."""
    return next((row for row in rows("keyword") if name in row["names"]), {})


def old_default(path: str, name: str, release: Version) -> str:
    """The last before that of the release. An earlier train_freq stood for another argument, which is gone."""
    now = READ.default_in(path, name, release)
    return [value for _, value in READ.defaults(path)[name] if value != now][-1]


def class_of(path: str) -> str:
    """Also for the method or function that makes an instance."""
    return VEC_ENV if path.endswith((".make_vec_env", ".make_atari_env")) else path.removesuffix(".load")


@cache
def lineage(path: str) -> tuple[str, ...]:
    """The name of the class or function, and those of the bases of what it makes."""
    spelling = facts.spelling(class_of(path)) if is_own(path) else None
    things = [spelling.thing] if spelling else []
    for name in things:
        things += known.bases if (known := facts.thing(name)) else ()
    own = [path] if spelling and class_of(path) == VEC_ENV else []
    return tuple(dict.fromkeys(each.rpartition(".")[2] for each in (*own, *things)))


def path_on(path: str, target: Version) -> Replacement | None:
    """What has become of a path that the target lacks, or of the longest part of it that it lacks."""
    parts = path.split(".")
    for length in range(len(parts), 1, -1):
        if gone := _gone(".".join(parts[:length]), target):
            return Replacement(gone.new and ".".join([gone.new, *parts[length:]]), gone.since, gone.note)
    return None


def _gone(path: str, target: Version) -> Replacement | None:
    short, spelling, since = path.partition(".")[2], facts.spelling(path), READ.dropped(path, target)
    row = next((each for each in rows("path") if short in each["paths"]), {})
    if "since" in row and target >= version(row["since"]):
        since = version(row["since"])
    if since is None:
        return None
    if row:
        return Replacement(f"{MODULES[0]}.{row['new']}" if "new" in row else None, since, row.get("advice", ""))
    if spelling and (new := READ.moved(spelling, target)):
        return Replacement(new, since)
    module = path.rpartition(".")[0]
    if not READ.exists(module, target):
        return None  # The module's row says what has become of it.
    return Replacement(None, since, f"{INTERNAL} If you still need it, copy it from an earlier release.")


def path_message(path: str, gone: Replacement) -> str:
    return f"{path} is {gone.new}" if gone.new else f"{path} is gone since release {gone.since}. {gone.note}"
