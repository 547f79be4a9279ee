"""What the standard library, PyYAML, pandas, scipy, matplotlib and seaborn dropped. See `data/libraries.toml`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from rl_migrate.compat.catalogue.storage import curated


@dataclass(frozen=True)
class LibraryChange:
    old: str
    package: str
    dropped: str
    advice: str
    new: str = ""
    since: str = ""
    differs: bool = False
    methods: Mapping[str, str] = field(default_factory=dict)
    keywords: Mapping[str, str] = field(default_factory=dict)

    @property
    def message(self) -> str:
        return f"{self.old} went in {self.package.replace('python', 'Python')} {self.dropped}. {self.advice}"

    @property
    def requires(self) -> tuple[str, ...]:
        return (f"{self.package}>={self.since}",) if self.since else ()


@cache
def library_names() -> Mapping[str, LibraryChange]:
    return {path: LibraryChange(path, **row) for path, row in curated("libraries")["names"].items()}


@cache
def library_modules() -> Mapping[str, LibraryChange]:
    return {path: LibraryChange(path, **row) for path, row in curated("libraries")["modules"].items()}


def library_change(name: str) -> LibraryChange:
    return LibraryChange(**curated("libraries")["changes"][name])
