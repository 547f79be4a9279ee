"""The packages around the known ones: which of their releases fit a set, and which are dead."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

from rl_migrate.compat.catalogue.storage import curated, version

_ROWS = curated("packages")

ALWAYS_NEED_GYM: tuple[str, ...] = tuple(_ROWS["needs"]["gym"]["always"])
LEFT_GYM: Mapping[str, str] = _ROWS["needs"]["gym"]["before"]
"""Each package has its first release for gymnasium."""
RENAMED: Mapping[str, str] = _ROWS["renamed"]
SPLIT_OFF: Mapping[str, str] = _ROWS["split_off"]
REJECTED: Mapping[Requirement, str] = {Requirement(old): new for old, new in _ROWS["rejected"].items()}
BACK_ENDS: Mapping[str, Mapping[str, str]] = _ROWS["back_ends"]


class Conflict(NamedTuple):
    requirement: Requirement
    beside: str
    since: Version
    why: str
    modules: list[str]


def is_listed(package: str, table: str) -> bool:
    """In one of the lists of globs."""
    return any(fnmatchcase(package, pattern) for pattern in _ROWS[table])


def oldest_fitting(floors: Mapping[str, Version]) -> dict[str, Version]:
    """The first release of each package that goes with these lowest releases of the known ones."""
    oldest: dict[str, Version] = {}
    for text, row in _ROWS["needs"].items():
        old = Requirement(text)
        floor = floors.get("gymnasium" if old.name == "gym" else old.name)
        if floor and (old.name == "gym" or floor not in old.specifier):
            oldest |= {
                name: max(version(first), oldest.get(name, version("0"))) for name, first in row["before"].items()
            }
    return oldest


def torch_needed(package: str, release: Version) -> Version | None:
    row = _ROWS["needs_torch"].get(package)
    return version(row["torch"]) if row and release >= version(row["since"]) else None


def extras_needed(code: str, listed: Collection[str]) -> dict[str, str]:
    """By what code that lists these packages lacks, the extra of gymnasium that brings it."""
    rows = (row for row in _ROWS["extra"] if not any(package in listed for package in row.get("unless", ())))
    return {row["brings"]: row["name"] for row in rows if all(re.search(use, code) for use in row["uses"])}


def conflicts_of(package: str) -> Iterator[Conflict]:
    for row in _ROWS["conflict"]:
        beside, _, since = row["beside"].partition("==")
        requirements = (Requirement(text) for text in row["packages"] if text.startswith(package))
        yield from (
            Conflict(one, beside, version(since), row["why"], row["modules"])
            for one in requirements
            if one.name == package
        )
