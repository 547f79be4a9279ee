"""How the arguments of constructors, functions and methods changed."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any

from packaging.version import Version

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.behaviour import cautioned_calls
from rl_migrate.compat.catalogue.lineage import ancestry, canonical, descent, relatives, thing_at
from rl_migrate.compat.catalogue.release_list import PACKAGES, package_of, releases
from rl_migrate.compat.catalogue.rows import KeywordChange, Signature
from rl_migrate.compat.catalogue.storage import torchrl_rows, version

Row = dict[str, Any]
Timeline = dict[Version, frozenset[str]]


@lru_cache(maxsize=8192)
def signatures(path: str, method: str | None = None) -> tuple[Signature, ...]:
    """Oldest first, in releases of the path's package.

    Empty for what is private, for what one package only passes on from the other, and for a method whose positions
    never changed.
    """
    own = thing_at(path)
    if own is None or package_of(own) != package_of(path):
        return ()
    last = descent(own)[-1]
    if last in torchrl_rows()["without_signatures"] or (method and not _positions_changed(last, method)):
        return ()
    eras = facts.eras(own, method)
    if (
        package_of(last) == package_of(own)
        and eras
        and all(era.var_positional and era.var_keyword and not era.names for era in eras)
    ):
        # A deprecated alias that hands everything on.
        return facts.within(facts.eras(last, method), tuple(era.lifetime for era in eras)) or eras
    return eras


def keyword_changes(path: str, method: str | None = None) -> tuple[KeywordChange, ...]:
    """The same for every spelling of a thing; oldest first within each package."""
    last = canonical(path)
    return _keyword_changes(last, method) if last else ()


@cache
def changed_methods() -> frozenset[str]:
    with_rows = {method for row in torchrl_rows()["keyword"] for method in row.get("methods", ())}
    return frozenset(set(filter(None, _owners_by_method())) | with_rows | cautioned_calls())


@cache
def steady_positions(method: str) -> float:
    """A cheap prefilter: this many positional arguments have always meant the same to each method of the name."""
    count = math.inf
    for last in {descent(thing)[-1] for thing in _owners_by_method().get(method, ())}:
        if _positions_changed(last, method):
            forms = [era.positional for each in relatives(last) for era in facts.eras(each, method)]
            count = min(count, len(list(takewhile(lambda names: len(set(names)) == 1, zip(*forms, strict=False)))))
    return count


@cache
def _owners_by_method() -> dict[str | None, list[str]]:
    owners = defaultdict(list)
    for thing, method in facts.all_callables():
        owners[method].append(thing)
    return owners


@cache
def changed_keywords() -> frozenset[str]:
    rows = torchrl_rows()["keyword"]
    return frozenset(name for row in rows for name in (*row.get("renamed", ()), *row.get("removed", ())))


def parameter_names(last: str, method: str | None) -> dict[str, Timeline]:
    """By package and release, the parameters of a whole lineage. Where its last thing exists, that one speaks."""
    found: dict[str, Timeline] = {}
    for package in PACKAGES:
        things = [each for each in relatives(last) if package_of(each) == package and facts.eras(each, method)]
        for release in releases(package) if things else ():
            eras = {each: era for each in things for era in facts.eras(each, method) if release in era.lifetime}
            if eras:
                speaking = [eras[last]] if last in eras else eras.values()
                found.setdefault(package, {})[release] = frozenset(name for era in speaking for name in era.names)
    return found


def vanished_parameters(last: str, method: str | None) -> Iterator[tuple[str, str, Version]]:
    """The package, name and dropping release of each parameter that a lineage's last signature lacks."""
    timelines = parameter_names(last, method)
    final = timelines.get(package_of(last))
    if final is None:
        return
    for package, timeline in timelines.items():
        # What moved to the other package is compared with how it arrived there.
        kept = final[max(final)] if timeline is final else frozenset().union(*final.values())
        last_had = {name: release for release, names in timeline.items() for name in sorted(names - kept)}
        for name, release in last_had.items():
            yield package, name, next(each for each in releases(package) if each > release)


def matching_rows(last: str, method: str | None) -> dict[str, Row]:
    """The curated row for each old parameter name. The nearest class decides."""
    found: dict[str, Row] = {}
    for owner in ancestry(last):
        for row in _rows().get((owner, method), ()):
            for name in (*row.get("renamed", ()), *row.get("removed", ()), *row.get("still_work", ())):
                found.setdefault(name, row)
    return found


@cache
def _positions_changed(last: str, method: str) -> bool:
    final = facts.eras(last, method)[-1:]
    earlier = [era for each in relatives(last) for era in facts.eras(each, method)]
    return any(_moves_positions(old, new) for old in earlier for new in final)


def _moves_positions(old: Signature, new: Signature) -> bool:
    # `td.to(dest)` became `td.to(*args)`: what `*args` takes over has not moved.
    named = old.positional[: len(new.positional)] if new.var_positional else old.positional
    return new.positional[: len(named)] != named


@cache
def _keyword_changes(last: str, method: str | None) -> tuple[KeywordChange, ...]:
    rows = {name: row for name, row in matching_rows(last, method).items() if name not in row.get("still_work", ())}
    if not rows:
        return ()
    timelines = parameter_names(last, method)
    today = next((era.names for era in facts.eras(last, method) if era.lifetime.until is None), ())
    changes = [
        _change(package, name, dropped, rows[name], timelines[package])
        for package, name, dropped in vanished_parameters(last, method)
        if name in rows and "dropped" not in rows[name]
    ]
    for name, row in rows.items():
        if "dropped" in row and _reaches(row, name, last, today):
            package = package_of(row["on"][0])
            changes.append(_change(package, name, version(row["dropped"]), row, timelines.get(package, {})))
    return tuple(sorted(changes, key=lambda each: (PACKAGES.index(each.package), each.dropped, each.old)))


def _reaches(row: Row, name: str, last: str, today: tuple[str, ...]) -> bool:
    """Whether a row that states its own release is about this class: a subclass may take other parameters."""
    if (name in today) != row.get("in_signature", False):
        return False
    new = row.get("renamed", {}).get(name)
    return new is None or new in today or last in map(canonical, row["on"])


def _change(package: str, old: str, dropped: Version, row: Row, timeline: Timeline) -> KeywordChange:
    new = row.get("renamed", {}).get(old)
    if new is None:
        values = tuple(row.get("droppable_values", ()))
        droppable, moved_to = row.get("droppable", False), row.get("moved_to", {}).get(old)
        return KeywordChange(package, old, dropped, None, None, droppable, values, row.get("advice"), moved_to=moved_to)
    brought = version(row["brought"]) if "brought" in row else _first_with(new, timeline, dropped)
    return KeywordChange(package, old, dropped, new, brought, still_accepted=row.get("still_accepted", False))


def _first_with(name: str, timeline: Timeline, dropped: Version) -> Version:
    """The start of the unbroken run of releases with `name` that reaches `dropped`."""
    first = dropped
    for release in reversed([each for each in timeline if each < dropped]):
        if name not in timeline[release]:
            break
        first = release
    return first


@cache
def _rows() -> dict[tuple[str, str | None], list[Row]]:
    found: dict[tuple[str, str | None], list[Row]] = {}
    for row in torchrl_rows()["keyword"]:
        for path in row["on"]:
            for method in row.get("methods", [None]):
                found.setdefault((descent(thing_at(path) or path)[-1], method), []).append(row)
    return found
