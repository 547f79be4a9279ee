"""The rows for PettingZoo."""

from __future__ import annotations

import re
from typing import Any

from packaging.version import Version

from rl_migrate.compat.catalogue.gym_paths import Replacement
from rl_migrate.compat.catalogue.storage import curated, version

PACKAGE = "pettingzoo"
_ENV = re.compile(r"pettingzoo\.(\w+\.\w+)_v(\d+)(\..*|)")
_GONE = -1


def rows() -> dict[str, Any]:
    return curated(PACKAGE)


def since(change: str) -> Version:
    return version(rows()["change"][change]["since"])


def message(change: str) -> str:
    return f"since PettingZoo {since(change)}, {rows()['change'][change]['message']}"


def is_own(path: str) -> bool:
    return path.partition(".")[0] in rows()["modules"]


def path_on(path: str, target: Version) -> Replacement | None:
    """What has become of a path that the target lacks."""
    short = path.removeprefix(f"{PACKAGE}.")
    if path == short:
        return None
    if env := _env_on(path, target):
        return env
    for row in (each for each in rows()["path"] if target >= version(each["since"])):
        if short == row["old"] or (short.startswith(f"{row['old']}.") and not row.get("only_itself")):
            new = row["new"] + short.removeprefix(row["old"]) if "new" in row else None
            return Replacement(new, version(row["since"]), row.get("advice", ""))
    return None


def has_old_particles(path: str) -> bool:
    """It leads into one of the particle envs from before they changed."""
    match = _ENV.fullmatch(path)
    history = _history(match[1]) if match and match[1].startswith("mpe.") else {}
    return any(match and int(match[2]) <= own for release, own in history.items() if release < since("particles"))


def _history(env: str) -> dict[Version, int]:
    return {version(release): own for release, own in rows()["versions"].get(env, {}).items()}


def _env_on(path: str, target: Version) -> Replacement | None:
    if not (match := _ENV.fullmatch(path)):
        return None
    env, asked, rest = match[1], int(match[2]), match[3]
    later = {at: own for at, own in _history(env).items() if at <= target and (own > asked or own == _GONE)}
    if not later:
        return None
    first, today, (group, name) = min(later), later[max(later)], env.split(".")
    note = "It is another version of the env, whose observations and rewards may differ."
    if today != _GONE:
        return Replacement(f"{PACKAGE}.{env}_v{today}{rest}", max(later), note)
    if group != "mpe":
        return Replacement(None, first, "It has no successor. Copy the env from an earlier release, and migrate that.")
    note = "Install the package mpe2." + ("" if has_old_particles(path) else f" {note}")
    return Replacement(f"mpe2.{name}_v{rows()['mpe2'][name]}{rest}", first, note)
