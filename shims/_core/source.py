"""The releases of one package that some code may have been written for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.installed import has_version
from rl_migrate.compat.pins.releases import companions_of, exact_release, nearest_matching

PACKAGES = (*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES)

Answer = Literal["yes", "maybe", "no"]


@dataclass(frozen=True)
class Source:
    package: str
    releases: tuple[Version, ...]
    """Those of the catalogue that are possible, oldest first. Of gym, torch and numpy it knows only the series."""
    exact: Version | None = None
    """The release as it was pinned or stated, if it was one."""

    @staticmethod
    def unknown(package: str) -> Source:
        return Source(package, catalogue.releases(package))

    @staticmethod
    def parse(package: str, text: str) -> Source:
        """From a release such as `0.21`, or a specifier such as `>=0.17,<0.22`."""
        text, known = text.strip(), catalogue.releases(package)
        try:
            specifier = SpecifierSet(f"=={text}" if text[:1].isdigit() else text)
        except InvalidSpecifier:
            specifier = SpecifierSet()
        if not specifier:
            raise ValueError(f"{package}={text!r} is neither a release such as '0.21' nor a range such as '<0.22'")
        return Source(package, nearest_matching(package, specifier, series=True) or known, exact_release(specifier))

    @property
    def is_known(self) -> bool:
        return len(self.releases) < len(catalogue.releases(self.package))

    def before(self, release: Version | str) -> Answer:
        """Whether the code was written before that release."""
        release = _version(str(release))
        return "yes" if self.releases[-1] < release else "maybe" if self.releases[0] < release else "no"

    def crosses(self, release: Version | str) -> Answer:
        """Whether a change made in that release lies between the code and what is installed."""
        answer = self.before(release)
        return answer if answer != "no" and is_installed(self.package, str(release)) else "no"

    def narrowed(self, possible: Callable[[Version], bool]) -> Source:
        """What contradicts all that is known so far is passed over."""
        return Source(self.package, tuple(filter(possible, self.releases)) or self.releases, self.exact)

    def beside(self, other: Source) -> Source:
        """TorchRL and tensordict were released together."""
        if not other.is_known:
            return self
        together = companions_of(other.package, other.releases)
        return self.narrowed(lambda release: min(together) <= release <= max(together))


_version = cache(Version)


@cache
def is_installed(package: str, since: str) -> bool:
    return has_version(catalogue.module_of(package), since)
