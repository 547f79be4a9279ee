"""What a raised pin asks for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.stack import extras_for, series_for_python, torch_range
from rl_migrate.compat.pins.formats import Pin
from rl_migrate.compat.pins.syntax import is_below


@dataclass(frozen=True)
class Target:
    package: str
    release: Version
    floor: Version | None
    """The newest series up to the target that installs on the target Python, if there is one."""
    needed: Version | None = None
    """The lowest release on which the run's edits work."""
    moves: bool = True
    """False if only a lower bound is to be raised to what the edits need."""
    follows: bool = False
    """A requirement that is not optional is raised, so an extra's must follow it."""

    def versions(self, closed: bool, conda: bool) -> str:
        """A pin that had an upper bound keeps one, and a target that is not the newest release needs one."""
        assert self.floor is not None
        floor, series = (f"{each.major}.{each.minor}" for each in (self.floor, self.release))
        if not closed and self.release == catalogue.releases(self.package)[-1]:
            return f">={floor}"
        if floor != series:
            return f">={floor},<{self.release.major}.{self.release.minor + 1}"
        # The catalogue knows series, and the first release of one is seldom its best.
        return f"={series}" if conda else f"=={series}.*"

    def extras(self, old: Iterable[str]) -> tuple[list[str], list[str]]:
        """The extras to ask for now, and those that have no successor."""
        new: list[str] = []
        lost = []
        for extra in old:
            successors = extras_for(re.sub(r"[_.]", "-", extra.lower()), self.release)
            new += successors
            lost += [] if successors else [extra]
        return list(dict.fromkeys(new)), lost


def target_of(package: str, versions: Versions) -> Target:
    release = versions.targets[package]
    first, last = series_for_python(package, versions.stack_python)
    floor = min(Version(f"{release.major}.{release.minor}"), last or release)
    if package == "torch":
        floor = min(torch_range(versions.targets["torchrl"])[0], floor)
    return Target(package, release, None if first and floor < first else floor)


def needs_newer_python(package: str, lowest: Version, python: Version) -> bool:
    """No release from `lowest` on installs on that Python."""
    if package in catalogue.PACKAGES:
        return catalogue.python_needed(package, lowest) > python
    _, last = series_for_python(package, python)
    return last is not None and lowest.release[:2] > last.release


def cannot_be_installed(pin: Pin, versions: Versions) -> bool:
    """It allows no release that is built for the target Python."""
    first, _ = series_for_python(pin.package, versions.stack_python)
    return first is not None and is_below(pin.specifier, first)


def listed_in(table: Mapping[str, str | None], pins: Iterable[Pin]) -> list[Pin]:
    """The requirements that allow no release but those of which the table is true."""
    listed = [(pin, table[pin.package]) for pin in pins if pin.package in table]
    return [pin for pin, first in listed if first is None or is_below(pin.specifier, Version(first))]
