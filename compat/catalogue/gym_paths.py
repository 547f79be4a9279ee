"""What an import path of gym or gymnasium has become: by a curated row if it has one, else by the generated tables."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import chain
from typing import Any

from packaging.version import Version

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.gym_tables import READ, as_gyms, exists, lifetimes, releases_in, series_of
from rl_migrate.compat.catalogue.storage import curated, table, version

INTERNAL = "It was a helper inside the library."


@dataclass(frozen=True)
class Replacement:
    new: str | None
    since: Version
    note: str = ""
    """Without `new`, what to write instead; with it, what differs."""
    kept_by: str = ""
    """A package that registers the old id when it is imported."""
    spec: dict[str, Any] = field(default_factory=dict, compare=False)
    """The fields in which the old id's spec differed."""


@lru_cache(maxsize=4096)
def path_on(path: str, target: Version) -> Replacement:
    """What a path of either package is on a release of gymnasium."""
    parts = as_gyms(path).split(".")
    for length in range(len(parts), 1, -1):
        if change := _change(".".join(parts[:length]), target):
            return replace(change, new=".".join([change.new, *parts[length:]])) if change.new else change
    return Replacement(".".join(["gymnasium", *parts[1:]]), version(curated("gym")["changes"]["gymnasium"]))


@cache
def changed_names() -> frozenset[str]:
    """A cheap prefilter: the last names of the paths that moved or went."""
    modules = (each for each in facts.all_modules(["gym"]) if facts.module_spans(each)[-1].until)
    return frozenset(
        [*facts.names_with_a_gone_path(["gym"]), *map(_name, (*_rows(), *modules)), *curated("gym")["kept_wrappers"]]
    )


@cache
def wrapper_classes() -> list[str]:
    things = (each.partition(":")[0] for each in table("gym-signatures") if each.startswith(".wrappers."))
    return sorted({_name(each) for each in things if _name(each)[0].isupper()})


def offers(module: str, name: str) -> bool:
    """Whether a release of the path's own package had the name there."""
    first = version(curated("series")["read"]["gymnasium"][0])
    spans = lifetimes(f"{module}.{name}")
    if module.startswith("gymnasium"):
        return any(span.until is None or span.until > first for span in spans)
    return any(span.since < first for span in spans)


def _change(path: str, target: Version) -> Replacement | None:
    row, dropped = _rows().get(path, {}), READ.dropped(path, target)
    if "since" in row and target >= version(row["since"]):
        return _by_row(row, version(row["since"]), target)
    if dropped is None:
        return None
    spelling = facts.spelling(path)
    row = row or (_rows_by_thing().get(spelling.thing, {}) if spelling else {})
    if row and path != f"gym.{row.get('new')}":
        return _by_row(row, dropped, target)
    if spelling and (new := READ.moved(spelling, target)):
        return Replacement(new.replace("gym", "gymnasium", 1), dropped)
    owners = [_parent(spelling.thing), _parent(path)] if spelling else [_parent(path)]
    for owner in chain.from_iterable(map(_with_parents, owners)):
        if "advice" in (row := _rows().get(owner, {})):
            return Replacement(None, dropped, row["advice"])
    if not spelling and _parent(path).removeprefix("gym.") in curated("gym")["gathering"]["packages"]:
        return replace(path_on(_parent(path), target), since=dropped)
    last = max(each for each in releases_in() if series_of(each) < dropped or exists(path, each))
    return Replacement(None, dropped, f"{INTERNAL} If you still need it, copy it from release {last}.")


def _by_row(row: dict[str, Any], since: Version, target: Version) -> Replacement:
    if "advice" in row:
        return Replacement(None, since, row["advice"])
    if row["new"].startswith("rl_migrate."):
        return Replacement(row["new"], since)
    later = path_on(f"gym.{row['new']}", target)
    return replace(later, since=since) if later.new else later


def _name(path: str) -> str:
    return path.rpartition(".")[2]


def _parent(path: str) -> str:
    return path.rpartition(".")[0]


def _with_parents(path: str) -> list[str]:
    return [path, *_with_parents(_parent(path))] if path else []


@cache
def _rows() -> dict[str, dict[str, Any]]:
    removed = {path: row for row in curated("gym")["removed"] for path in row["paths"]}
    return {f"gym.{path}": row for path, row in (removed | curated("gym")["moved"]).items()}


@cache
def _rows_by_thing() -> dict[str, dict[str, Any]]:
    return {spelling.thing: row for path, row in _rows().items() if (spelling := facts.spelling(path))}
