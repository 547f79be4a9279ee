"""Which old defaults a call relies on, and would lose on the target release."""

from __future__ import annotations

from collections.abc import Collection

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.rules.base import Answer
from rl_migrate.codemods.rules.torchrl._shared.argument_changes import keyword_correction, source_signatures
from rl_migrate.codemods.rules.torchrl._shared.gates import not_before
from rl_migrate.codemods.rules.torchrl._shared.invocations import Callee
from rl_migrate.codemods.rules.torchrl._shared.path_changes import change_of, crosses, is_catalogued
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import DefaultChange, Signature
from rl_migrate.compat.catalogue.release_list import package_of


def lost(callee: Callee, positional: int, keywords: Collection[str], versions: Versions) -> dict[DefaultChange, Answer]:
    """`positional` counts the call's own positional arguments."""
    rows = catalogue.default_changes(callee.path, callee.method) if is_catalogued(callee.path) else ()
    answers = {row: answer for row in rows if (answer := is_lost(callee.path, row, versions)) != "no"}
    given = _given(callee, positional, keywords, versions) if answers else set()
    return {
        row: answer
        for row, answer in answers.items()
        if given.isdisjoint((row.keyword, *row.without_keywords))
        and (row.position is None or positional <= row.position)
        and (not row.with_keywords or not given.isdisjoint(row.with_keywords))
    }


def is_lost(path: str, row: DefaultChange, versions: Versions) -> Answer:
    first = catalogue.first_seen(path) if package_of(path) == row.package else None
    if first and first >= row.changed:
        return "no"
    # An old name may have kept a default for longer than the new one that this run writes.
    change = change_of(path, versions)
    for other in catalogue.default_changes(change.new) if change and change.new and not row.method else ():
        is_earlier = (other.keyword, other.package) == (row.keyword, row.package) and other.changed < row.changed
        if is_earlier and versions.targets[other.package] >= other.changed:
            return "yes"
    return not_before(versions, row.package, row.since, crosses(path, row.package, row.changed, versions))


def takes_by_position(callee: Callee, row: DefaultChange, versions: Versions) -> bool:
    """Positional arguments that are out of sight could hold the value."""
    if row.method:
        return row.position is not None
    return any(row.keyword in era.positional for era in _eras(callee, versions))


def _eras(callee: Callee, versions: Versions) -> list[Signature]:
    # What one package only passes on from the other has no signatures of its own.
    spellings = (callee, Callee(catalogue.canonical(callee.path) or callee.path, callee.method))
    return next(filter(None, (source_signatures(each, lambda era: True, versions)[0] for each in spellings)), [])


def _given(callee: Callee, positional: int, keywords: Collection[str], versions: Versions) -> set[str | None]:
    """Under their old names and their new."""
    names = {*keywords, *(name for era in _eras(callee, versions) for name in era.positional[:positional])}
    corrections = [keyword_correction(callee, name, None, (), versions) for name in names]
    return {*names, *(name for correction in corrections if correction for name in correction.keywords)}
