"""Import paths that the newest release lacks or cannot build, and what took their place."""

from __future__ import annotations

from functools import cache
from typing import Any

from packaging.version import Version

from rl_migrate.compat.catalogue import facts
from rl_migrate.compat.catalogue.facts import Spelling
from rl_migrate.compat.catalogue.lineage import descent, thing_at
from rl_migrate.compat.catalogue.release_list import PACKAGES, package_of, releases
from rl_migrate.compat.catalogue.rows import Lifetime, NameChange, Successor
from rl_migrate.compat.catalogue.storage import curated, version

_ALWAYS = Lifetime(Version("0"))


@cache
def name_change(path: str) -> NameChange | None:
    if package_of(path) not in PACKAGES:
        return None
    if spelling := facts.spelling(path):
        # A package may have given up a name that lives on as its submodule.
        return None if not spelling.is_current and _is_module_today(path) else _object_change(spelling)
    if spans := facts.module_spans(path):
        return _module_change(path, spans[-1].until)
    row = curated("names")["unlisted"].get(path)
    return row and _unlisted_change(path, row)


@cache
def name_changes() -> tuple[NameChange, ...]:
    paths = {*(each.path for each in facts.all_spellings()), *facts.all_modules(), *curated("names")["unlisted"]}
    return tuple(filter(None, map(name_change, sorted(paths))))


@cache
def changed_names() -> frozenset[str]:
    """A cheap prefilter: it holds the last segment of every path that has a `NameChange`."""
    modules = [each for each in facts.all_modules() if not _is_module_today(each)]
    raising = [path for row in curated("removed")["removed"] if "raises_since" in row for path in row["paths"]]
    return frozenset(
        [*facts.names_with_a_gone_path(), *map(_name, [*modules, *raising, *curated("names")["unlisted"]])]
    )


def curated_advice(thing: str) -> str | None:
    row = _advice_rows().get(descent(thing)[-1])
    return row["advice"] if row else None


def _object_change(old: Spelling) -> NameChange | None:
    package, dropped = package_of(old.path), old.spans[-1].until
    if dropped is None:
        row = _advice_rows().get(old.thing, {})
        if "raises_since" not in row or package_of(old.thing) != package:
            return None
        return NameChange(package, old.path, version(row["raises_since"]), advice=row["advice"], still_imports=True)
    successors = _successors(old, dropped)
    advice = curated_advice(old.thing)
    if advice is None and not (successors and successors[-1].lifetime.until is None):
        advice = _internal_advice(descent(old.thing)[-1])
    return NameChange(package, old.path, dropped, successors, advice)


def _module_change(path: str, dropped: Version | None) -> NameChange | None:
    if dropped is None:
        return None
    package, rows = package_of(path), curated("names")
    if new := rows["modules"].get(path):
        successors = tuple(Successor(new, span) for span in facts.module_spans(new))
        return NameChange(package, path, dropped, successors, is_module=True)
    advice = rows["module_advice"].get(path) or (
        "No one module took its place. Import the names that you use with `from ... import`, "
        "and each is moved or explained on its own."
    )
    return NameChange(package, path, dropped, advice=advice, is_module=True)


def _unlisted_change(path: str, row: dict[str, str]) -> NameChange:
    new = facts.spelling(row["new"]) if "new" in row else None
    successors = tuple(Successor(new.path, span) for span in new.spans) if new else ()
    return NameChange(package_of(path), path, version(row["dropped"]), successors, row.get("advice"))


def _is_module_today(path: str) -> bool:
    spans = facts.module_spans(path)
    return bool(spans) and spans[-1].until is None


def _successors(old: Spelling, dropped: Version) -> tuple[Successor, ...]:
    chain: list[Successor] = []
    for thing in descent(old.thing):
        if package_of(thing) not in PACKAGES:
            chain.append(Successor(thing, _ALWAYS))
            continue
        preferred = _preferred_path(thing, old)
        package = package_of(preferred)
        needed = [each for each in releases(package) if package != package_of(old.path) or each >= dropped]
        usable = Lifetime(version(curated("names")["usable_since"].get(preferred, "0")))
        chain += _covering(_candidates(thing, preferred, old), needed, usable)
    return tuple(chain)


def _preferred_path(thing: str, old: Spelling) -> str:
    """The thing's own name, unless the user's package offers it under another (`set_exploration_type`)."""
    package, old_name = package_of(old.path), _name(old.path)
    named = _curated_spellings().get((package, old_name))
    if named and thing_at(named) == thing:
        return named
    if old_name != _name(thing) and not old_name.startswith("_"):
        spellings = [each for each in facts.namesakes(package, old_name).values() if each.thing == thing]
        is_gone = descent(thing)[-1] != thing
        offers = [each.path for each in spellings if each.is_exported and (each.is_current or is_gone)]
        return min(offers, key=lambda path: path.count("."), default=thing)
    return thing


def _candidates(thing: str, preferred: str, old: Spelling) -> list[Spelling]:
    """The thing's paths, the one that a maintainer would write first."""
    in_place = f"{old.path.rpartition('.')[0]}.{_name(preferred)}"

    def obscurity(each: Spelling) -> tuple[bool, bool, bool, bool, int]:
        stays = old.is_exported and each.is_exported and each.path == in_place
        return not stays, each.path != preferred, not each.is_exported, "._" in each.path, each.path.count(".")

    def offered(name: str) -> list[Spelling]:
        spellings = facts.namesakes(package_of(preferred), name).values()
        return sorted((each for each in spellings if each.thing == thing and each.path != old.path), key=obscurity)

    return [each for name in dict.fromkeys([_name(preferred), _name(old.path)]) for each in offered(name)]


def _name(path: str) -> str:
    return path.rpartition(".")[2]


@cache
def _curated_spellings() -> dict[tuple[str, str], str]:
    return {(package_of(old), _name(old)): new for old, new in curated("names")["successors"].items()}


def _covering(candidates: list[Spelling], needed: list[Version], usable: Lifetime) -> list[Successor]:
    """The best path for each release, ordered so that `NameChange.successor_at` finds it."""
    options = [
        Successor(each.path, shared) for each in candidates for span in each.spans if (shared := span.overlap(usable))
    ]
    chosen: list[Successor] = []
    for release in reversed(needed):
        if not any(release in each.lifetime for each in chosen):
            chosen += [each for each in options if release in each.lifetime][:1]
    return chosen[::-1]


def _internal_advice(last: str) -> str:
    known = facts.thing(last)
    package = package_of(last)
    had = [each for each in releases(package) if known and any(each in span for span in known.spans)]
    return (
        f"It was internal to {package} and has no successor. If you still need it, copy it into your project from "
        f"`{last.rpartition('.')[0]}` in {package} {had[-1]}."
    )


@cache
def _advice_rows() -> dict[str, dict[str, Any]]:
    return {thing_at(path) or path: row for row in curated("removed")["removed"] for path in row["paths"]}
