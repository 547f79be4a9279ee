"""What a raised pin asks for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.stack import extras_for, series_for_python, torch_range
from rl_migrate.compat.pins.formats import Pin
from rl_migrate.compat.pins.syntax import has_ceiling, is_below, starts_below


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

    def is_ahead_of(self, pin: Pin) -> bool:
        return pin.package == "gym" or is_below(pin.specifier, self.floor or self.release)

    def replaces(self, pin: Pin) -> bool:
        """An extra may hold an old release on purpose, so it moves only when the code no longer works on that."""
        if not self.moves or not self.is_ahead_of(pin):
            return False
        if not pin.is_optional or (self.follows and pin.package != "gym"):
            return True
        return self.needed is not None and (pin.package == "gym" or is_below(pin.specifier, self.needed))

    def lifts(self, pin: Pin) -> bool:
        """The pin's range holds releases on which the edits work, and earlier ones."""
        needed = self.needed
        return needed is not None and starts_below(pin.specifier, needed) and not is_below(pin.specifier, needed)

    def versions(self, pin: Pin) -> str:
        """For a pin that it replaces. One that had an upper bound keeps one."""
        return self.range(has_ceiling(pin.specifier), pin.dialect == "conda")

    def range(self, closed: bool, conda: bool = False) -> str:
        """A target that is not the newest release needs an upper bound."""
        assert self.floor is not None
        floor, series = (f"{each.major}.{each.minor}" for each in (self.floor, self.release))
        if not closed and self.release == catalogue.releases(self.package)[-1]:
            return f">={floor}"
        if floor != series:
            return f">={floor},<{self.release.major}.{self.release.minor + 1}"
        # The catalogue knows series, and the first release of one is seldom its best.
        return f"={series}" if conda else f"=={series}.*"

    def extras(self, old: Iterable[str]) -> list[str]:
        """Those to ask for now."""
        names = (re.sub(r"[_.]", "-", extra.lower()) for extra in old)
        return list(dict.fromkeys(new for name in names for new in extras_for(name, self.release)))


def target_of(package: str, versions: Versions) -> Target:
    release = versions.targets[package]
    first, last = series_for_python(package, versions.stack_python)
    floor = min(Version(f"{release.major}.{release.minor}"), last or release)
    if package == "torch":
        floor = min(torch_range(versions.targets["torchrl"])[0], floor)
    return Target(package, release, None if first and floor < first else floor)
