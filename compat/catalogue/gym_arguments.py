"""How the arguments of gym's classes and functions changed: the generated signatures, joined with the curated rows."""

from __future__ import annotations

from functools import cache
from typing import Any

from packaging.version import Version

from rl_migrate.compat.catalogue import facts, gym, gym_tables
from rl_migrate.compat.catalogue.rows import Signature
from rl_migrate.compat.catalogue.storage import curated


@cache
def signature_on(path: str, target: Version) -> Signature | None:
    """Of whatever the path has become. None where the tables have none, as for a helper."""
    new = gym.path_on(path, target).new or ""
    eras = gym_tables.signatures(new, [gym_tables.last_of(target)]) if new.startswith("gymnasium.") else []
    return eras[0] if eras else None


@cache
def changed_callables() -> frozenset[str]:
    """A cheap prefilter: the names of the things with more than one signature, or with a default that changed."""
    things = (thing for thing, _ in facts.all_callables(["gym"]))
    changed = (thing for thing in things if len(facts.eras(thing, None)) > 1 or gym_tables.defaults(thing))
    return frozenset(thing.rpartition(".")[2] for thing in changed)


def row_of(callee: str, parameter: str | None) -> dict[str, Any]:
    """The `[[arguments]]` row for a parameter of what has this name today. None asks for one on all its parameters."""
    rows = (row for row in curated("gym")["arguments"] if callee in row.get("on", [callee]))
    return next((row for row in rows if parameter in row.get("names", [parameter])), {})


def by_keyword(path: str, release: Version, arguments: tuple[Any, ...]) -> dict[str, Any]:
    """The positional arguments of a call that was written for a series, by their names there. Empty if they do not fit."""
    eras = gym_tables.signatures(path, [gym_tables.last_of(release)])
    names = eras[0].positional if eras else ()
    return dict(zip(names, arguments, strict=False)) if len(arguments) <= len(names) else {}
