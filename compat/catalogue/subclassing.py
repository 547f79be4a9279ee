"""What today's base classes ask of a subclass, and the old ones did not."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from packaging.version import Version

from rl_migrate.compat.catalogue.behaviour import rows_of
from rl_migrate.compat.catalogue.release_list import package_of
from rl_migrate.compat.catalogue.storage import version

RULE = "torchrl-subclass"


@dataclass(frozen=True)
class NeededMethod:
    """From `changed` on, a class that derives directly from `base` must define it."""

    base: str
    changed: Version
    header: str
    """The name with the parameters."""
    body: str
    """Does what the old base class did. It needs no import."""

    @property
    def name(self) -> str:
        return self.header.partition("(")[0]

    @property
    def package(self) -> str:
        return package_of(self.base)

    @property
    def lines(self) -> list[str]:
        """Indented with tabs."""
        return [f"def {self.header}:", *(f"\t{line}" for line in self.body.splitlines())]


@dataclass(frozen=True)
class PassedKeyword:
    """From `changed` on, the library passes it to the method, in any class below `base`."""

    base: str
    changed: Version
    method: str
    keyword: str

    @property
    def package(self) -> str:
        return package_of(self.base)


@cache
def needed_methods() -> tuple[NeededMethod, ...]:
    return tuple(
        NeededMethod(base, version(row["changed"]), header, body)
        for row in rows_of("abstract")
        for base in row["on"]
        for header, body in row["methods"].items()
    )


@cache
def passed_keywords() -> tuple[PassedKeyword, ...]:
    return tuple(
        PassedKeyword(base, version(row["changed"]), method, row["keyword"])
        for row in rows_of("passed")
        for base in row["on"]
        for method in row["methods"]
    )
