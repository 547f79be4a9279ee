"""The releases of the catalogue that a specifier, or a project's pins, stand for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.release_list import NIGHTLY
from rl_migrate.compat.pins.syntax import floor_of, is_below, starts_below

if TYPE_CHECKING:
    from rl_migrate.compat.pins.formats import Pin
    from rl_migrate.compat.pins.reading import Pins

_UNKNOWN = "the newest that rl-migrate knows. What changed since then is neither fixed nor reported."


def pinned(package: str, pins: Pins) -> tuple[tuple[Version, ...], list[Pin]]:
    """The releases that the pins leave, and the pins that decided it."""
    releases, telling = catalogue.releases(package), []
    for pin in pins.of(package):
        allowed = nearest_matching(package, pin.specifier, series=False)
        narrowed = tuple(each for each in releases if each in allowed)
        if allowed and allowed[0] > releases[-1]:
            # A lock file that is behind the raised requirement cannot say which lines are old.
            narrowed = tuple(each for each in catalogue.releases(package) if releases[0] <= each <= allowed[-1])
        if narrowed and narrowed != releases:
            releases = narrowed
            telling.append(pin)
    return releases, telling


@cache
def nearest_matching(package: str, specifier: SpecifierSet, *, series: bool) -> tuple[Version, ...]:
    """As `matching`, but the first and the last release also stand for those before and after the catalogue."""
    known = catalogue.releases(package)
    if found := matching(known, specifier, series=series):
        return found
    if is_below(specifier, known[0]):
        return known[:1]
    return known[-1:] if starts_below(specifier, NIGHTLY) and not starts_below(specifier, known[-1]) else ()


def companions_of(package: str, releases: Iterable[Version]) -> tuple[Version, ...]:
    """The releases of tensordict that went with these of TorchRL, or the other way round. Oldest first."""
    other = next(each for each in catalogue.PACKAGES if each != package)
    found = {each for release in releases for each in catalogue.companions(package, release)}
    # The first TorchRL came before any tensordict, and the last tensordict may be ahead of any TorchRL.
    nearest = catalogue.releases(other)[0 if package == "torchrl" else -1]
    return tuple(sorted(found)) or (nearest,)


def beyond_catalogue(package: str, specifier: SpecifierSet) -> Version | None:
    """The lowest release that a specifier allows, if even that is later than all that the catalogue knows."""
    lowest = floor_of(specifier)
    return lowest if lowest and catalogue.is_beyond(package, lowest) else None


def notes_on_later_pins(pins: Pins) -> Iterator[str]:
    for pin in pins.pins:
        is_known = pin.package in (*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES)
        if is_known and beyond_catalogue(pin.package, pin.specifier):
            yield _note(pin.package, f"{pin.package}{pin.specifier} in {pin.file.name}")


def notes_on_later_installs(installed: Mapping[str, Version]) -> Iterator[str]:
    for package, release in installed.items():
        if catalogue.is_beyond(package, release):
            yield _note(package, f"The installed {package} {release}")


def is_note_on_later_release(note: str) -> bool:
    return note.endswith(_UNKNOWN)


def _note(package: str, what: str) -> str:
    return f"{what} is newer than {package} {catalogue.newest_known(package)}, {_UNKNOWN}"


def matching(releases: Sequence[Version], specifier: SpecifierSet, *, series: bool) -> tuple[Version, ...]:
    """The catalogue's releases that stand for a specifier. With `series`, `==0.9` means any 0.9.x."""
    exact = exact_release(specifier)
    if exact is None:
        # A listed release stands for its later patches too.
        unlisted = [Version(each.version) for each in specifier if each.operator in (">=", "~=")]
        within = {each for bound in unlisted for each in _standing_for(releases, bound) if bound in specifier}
        return tuple(sorted({*specifier.filter(releases, prereleases=True), *within}))
    if series and len(exact.release) < 3:
        return tuple(each for each in releases if each.release[: len(exact.release)] == exact.release)
    return _standing_for(releases, exact)


def _standing_for(releases: Sequence[Version], exact: Version) -> tuple[Version, ...]:
    same = [each for each in releases if each == exact] or [each for each in releases if each.release == exact.release]
    earlier = [each for each in releases if each.release[:2] == exact.release[:2] and each <= exact]
    return tuple(same or earlier[-1:] or [each for each in releases if each.release[:2] == exact.release[:2]][:1])


def exact_release(specifier: SpecifierSet) -> Version | None:
    for clause in specifier:
        if clause.operator in ("==", "==="):
            try:
                return Version(Version(clause.version).public)
            except InvalidVersion:
                return None
    return None
