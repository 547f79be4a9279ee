"""The rows for gym and gymnasium, whose releases form one line: gymnasium took over at 0.26."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from rl_migrate.compat.catalogue import gym_tables
from rl_migrate.compat.catalogue.gym_atari import game_of
from rl_migrate.compat.catalogue.gym_paths import Replacement as Replacement
from rl_migrate.compat.catalogue.gym_paths import path_on as path_on
from rl_migrate.compat.catalogue.rows import KeywordChange
from rl_migrate.compat.catalogue.storage import curated, version


def renamed_keywords() -> set[str]:
    return {old for row in curated("gym")["keywords"] for old in row.get("renamed", ())}


_MAX_PATCH = 20


def table(name: str) -> dict[str, Any]:
    found: dict[str, Any] = curated("gym")[name]
    return found


def release_of(change: str) -> Version:
    """For the name of a row in `[changes]`, or the `since` of another row."""
    return version(change if change[0].isdigit() else table("changes")[change])


def is_of_vectors(attribute: str) -> bool:
    return any(attribute in names for names in table("vector_attributes").values())


def keywords_of(name: str) -> dict[str, KeywordChange]:
    found = {}
    for row in (row for row in curated("gym")["keywords"] if name in row["on"]):
        for old, new in row.get("renamed", {}).items():
            found[old] = KeywordChange("gymnasium", old, version(row["since"]), new)
        for old, advice in row.get("removed", {}).items():
            found[old] = KeywordChange("gymnasium", old, version(row["since"]), advice=advice)
    return found


def id_on(env_id: str, target: Version) -> Replacement | None:
    """None for an id that the release has, or that gym never had."""
    for row in curated("gym")["id"]:
        if (match := re.fullmatch(row["old"], env_id)) and target >= version(row["since"]):
            new = match.expand(row["new"]) if "new" in row else None
            note = row.get("differs") or row.get("advice", "")
            return Replacement(new, version(row["since"]), note, row.get("kept_by", ""), row.get("spec", {}))
    return None


def builtin_ids(release: Version | None) -> Iterator[str]:
    """gym's own ids in that series, or in any, without Atari's."""
    read = gym_tables.releases_in((release,) if release else None)
    wanted = [each for each in read if str(each) in curated("series")["read"]["gym"]]
    games = tuple(table("atari")["games"].split())
    for env_id, spans in gym_tables.id_lifetimes().items():
        if not env_id.startswith(games) and any(each in span for span in spans for each in wanted):
            yield env_id


@cache
def member_rows() -> dict[str, list[dict[str, Any]]]:
    """The `[[member]]` rows, by each attribute that they name."""
    found: dict[str, list[dict[str, Any]]] = {}
    for row in curated("gym")["member"]:
        for name in (each for kind in ("renamed", "becomes", "lost", "changed") for each in row.get(kind, ())):
            found.setdefault(name, []).append(row)
    return found


@cache
def env_classes(name: str) -> frozenset[str]:
    """The names of the library's classes behind an id, or of a class and its bases."""
    stem = re.sub(r"-v\d+$|Env$|_", "", name)
    found = {cls for cls, ids in table("env_classes").items() if name == cls or re.fullmatch(ids, stem)}
    return frozenset({"AtariEnv"} if name == "AtariEnv" or is_atari_id(name) else found)


@cache
def restored_rows(name: str) -> list[dict[str, Any]]:
    """For an id, a class or a function, the oldest change first."""
    return [row for row in curated("gym")["restored"] if row["on"] in (name, *env_classes(name))]


def redrawn_rows() -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = curated("gym")["redrawn"]
    return found


def restored_names() -> list[str]:
    return sorted({row["on"] for row in curated("gym")["restored"]})


def releases_with(env_id: str, series: Sequence[Version]) -> list[Version]:
    """Those of the series that had the id. Where none did, the nearest that did."""
    spans = gym_tables.id_lifetimes().get(env_id, ())
    had = [gym_tables.series_of(each) for each in gym_tables.releases_in() if any(each in span for span in spans)]
    if not had:
        return list(series)
    return [each for each in series if had[0] <= each <= had[-1]] or [min(max(series[0], had[0]), had[-1])]


def id_makers() -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = curated("gym")["id_maker"]
    return found


def is_atari_id(env_id: str) -> bool:
    return game_of(env_id) is not None


def requirement(feature: str) -> tuple[str]:
    """What code that uses one of gymnasium's newer features must declare."""
    return (f"gymnasium>={table('first_releases')[feature]}",)


def is_library_id(env_id: str) -> bool:
    return env_id.rpartition("-v")[0] in table("plain_ids")["names"].split() or is_atari_id(env_id)


@cache
def kept_wrapper(path: str) -> str | None:
    """The row of `[kept_wrappers]` for a path of the library that leads to such a class, or for one of the helpers."""
    package, *parts = path.split(".")
    if package == "rl_migrate":
        return next((name for name in table("kept_wrappers") if parts[-1] in _helpers_of(name).values()), None)
    is_single = package in ("gym", "gymnasium") and parts[:1] == ["wrappers"] and "vector" not in parts
    return next((each for each in parts[1:3] if each in table("kept_wrappers")), None) if is_single else None


def wrapper_difference(path: str, sources: Mapping[str, Sequence[Version]], target: Version) -> str:
    """What changes where no helper can take a wrapper's place, as in a string. Empty if nothing does."""
    name = kept_wrapper(path) if target >= release_of("new_wrappers") else None
    if name is None:
        return ""
    row = table("kept_wrappers")[name]
    possible = sources[path.partition(".")[0]]
    is_older = possible[-1] < release_of(row["until"]) if "until" in row else possible[0] < release_of("new_wrappers")
    return str(row["differs"]) if is_older else ""


def helper_for(name: str, source: Version, pin: str = "") -> str:
    """The helper that does what a kept wrapper did in that series, or in the last release of it that a pin allows."""
    if table("kept_wrappers")[name].get("by_patch"):
        patches = [version(f"{source.major}.{source.minor}.{patch}") for patch in range(_MAX_PATCH)]
        source = max(SpecifierSet(pin).filter(patches), default=patches[-1])
    return [helper for since, helper in _helpers_of(name).items() if version(since) <= source][-1]


def _helpers_of(name: str) -> dict[str, str]:
    return {"0": name, **table("kept_wrappers")[name].get("helpers", {})}


@cache
def wrapper_attributes() -> dict[str, list[str]]:
    """What each known wrapper has itself. A helper is listed as `kept.` and the name of the library's class."""
    kept = {f"kept.{name}": row.get("attributes", []) for name, row in table("kept_wrappers").items()}
    return {**table("wrapper_attributes"), **kept}


def wrapper_name(path: str) -> str:
    """The key of a wrapper in the tables of attributes."""
    package, name = path.partition(".")[0], path.rpartition(".")[2]
    if package == "stable_baselines3":
        return f"{package}.{name}"
    moved = table("moved").get(f"wrappers.{name}")
    return "EpisodeRecorder" if name == "Monitor" else moved["new"].rpartition(".")[2] if moved else name
