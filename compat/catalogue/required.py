"""Arguments that had a default and must now be given."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from packaging.version import Version

from rl_migrate.compat.catalogue.arguments import signatures
from rl_migrate.compat.catalogue.lineage import ancestry, canonical
from rl_migrate.compat.catalogue.storage import torchrl_rows, version


@dataclass(frozen=True)
class Required:
    keyword: str
    old_value: str
    since: Version
    given_as: frozenset[str]
    """The keyword, its old names and its alternatives."""
    note: str = ""
    """What differs although the value is written out."""


@cache
def required_arguments(path: str) -> tuple[Required, ...]:
    last = canonical(path)
    owners = set(ancestry(last)) if last else set()
    # A subclass may have a constructor with other parameters.
    taken = {name for era in signatures(last or path)[-1:] for name in era.names}
    return tuple(
        Required(
            row["keyword"],
            row["old_value"],
            version(row["since"]),
            frozenset({row["keyword"], *row.get("also_given_as", ())}),
            row.get("note", ""),
        )
        for row in torchrl_rows()["required"]
        if not owners.isdisjoint(map(canonical, row["on"])) and row["keyword"] in taken
    )


def required_since() -> list[Version]:
    """The releases in which some argument lost its default."""
    return sorted({version(row["since"]) for row in torchrl_rows()["required"]})
