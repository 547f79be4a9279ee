"""The releases of one package that some code may have been written for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.installed import has_version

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
        if exact := _exact(specifier):
            return Source(package, _standing_for(known, exact), exact)
        floors = [Version(each.version) for each in specifier if each.operator in (">=", "~=")]
        within = {each for floor in floors for each in _standing_for(known, floor)[:1]}
        return Source(package, tuple(sorted({*specifier.filter(known, prereleases=True), *within})) or known)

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
        together = {each for release in other.releases for each in catalogue.companions(other.package, release)}
        together = together or {catalogue.releases(self.package)[0]}
        return self.narrowed(lambda release: min(together) <= release <= max(together))


_version = cache(Version)


@cache
def is_installed(package: str, since: str) -> bool:
    return has_version(package, since)


def _exact(specifier: SpecifierSet) -> Version | None:
    try:
        return next((Version(Version(each.version).public) for each in specifier if each.operator == "=="), None)
    except InvalidVersion:  # ==0.5.*
        return None


def _standing_for(known: tuple[Version, ...], exact: Version) -> tuple[Version, ...]:
    if exact.major >= 2000:  # A nightly, numbered by its date.
        return known
    same = [each for each in known if each == exact] or [each for each in known if each.release == exact.release]
    series = [each for each in known if each.release[:2] == exact.release[:2]]
    earlier = [each for each in series or known if each <= exact]
    return tuple(same or earlier[-1:] or series[:1] or known[:1])
