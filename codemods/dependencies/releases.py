"""The releases between which a run migrates, as rules ask about them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from packaging.version import Version


@dataclass(frozen=True, eq=False)
class Versions:
    sources: Mapping[str, tuple[Version, ...]]
    """For each package, every release that the code may have been written for, oldest first."""
    targets: Mapping[str, Version]
    python: Version
    """The lowest that the rewritten code must run on."""
    supported_python: Version
    """The lowest that the project is to declare. An environment's interpreter may be lower."""
    stack_python: Version
    """The lowest that raised pins must install on."""
    used: tuple[str, ...]
    """The packages that the code imports, or whose source the user gave."""
    stated_targets: tuple[str, ...]
    """The packages whose target the user gave."""
    dated: tuple[str, ...] = ()
    """The packages whose source rests on the date of the last commit."""
    modernizes: bool = True
    """Whether a spelling that is out of date changes even though the target takes it."""
    declared: Mapping[str, str] = field(default_factory=dict)
    """The packages that the dependency files name, with their specifiers."""

    def crosses(self, package: str, release: Version) -> Literal["yes", "maybe", "no"]:
        """Whether a change made in that release lies between the source and the target."""
        sources = self.sources[package]
        if self.targets[package] < release or sources[0] >= release:
            return "no"
        return "yes" if sources[-1] < release else "maybe"

    def has_python(self, minor: int) -> bool:
        return self.python.release[:2] >= (3, minor)
