"""How the arguments of gym's classes and functions changed: the generated signatures, joined with the curated rows."""

from __future__ import annotations

from functools import cache
from typing import Any

from packaging.version import Version

from rl_migrate.compat.catalogue import gym, gym_tables
from rl_migrate.compat.catalogue.rows import Signature
from rl_migrate.compat.catalogue.storage import curated, table


@cache
def signature_on(path: str, target: Version) -> Signature | None:
    """Of whatever the path has become. None where the tables have none, as for a helper."""
    new = gym.path_on(path, target).new or ""
    eras = gym_tables.signatures(new, [gym_tables.last_of(target)]) if new.startswith("gymnasium.") else []
    return eras[0] if eras else None


def has_moved(old: Signature, new: Signature) -> bool:
    return any(name in new.names and new.positional[at : at + 1] != (name,) for at, name in enumerate(old.positional))


@cache
def changed_names() -> frozenset[str]:
    """A cheap prefilter: the names of the classes and functions whose calls may need an edit."""
    rows = (*curated("gym")["arguments"], *curated("gym")["keywords"])
    varied = (key for key, (line,) in table("gym-signatures").items() if "\t" in line or line.startswith("="))
    return frozenset(
        [*(key.rpartition(".")[2].rstrip(":") for key in varied), *(name for row in rows for name in row.get("on", ()))]
    )


def row_of(callee: str, parameter: str | None) -> dict[str, Any]:
    """The `[[arguments]]` row for a parameter of what has this name today. None asks for one on all its parameters."""
    rows = (row for row in curated("gym")["arguments"] if callee in row.get("on", [callee]))
    return next((row for row in rows if parameter in row.get("names", [parameter])), {})


def by_keyword(path: str, release: Version, arguments: tuple[Any, ...]) -> dict[str, Any]:
    """The positional arguments of a call for that series, by their names there. Empty if they do not fit."""
    eras = gym_tables.signatures(path, [gym_tables.last_of(release)])
    names = eras[0].positional if eras else ()
    return dict(zip(names, arguments, strict=False)) if len(arguments) <= len(names) else {}


def was_on(path: str, parameter: str) -> bool:
    """Whether a parameter that is gone was True by default, so that False cannot be deleted."""
    return any(value == "True" for _, value in gym_tables.defaults(path).get(parameter, ()))
