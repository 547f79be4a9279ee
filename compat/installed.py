"""Which release of a package is installed, and whether it lies in a range."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from packaging.version import InvalidVersion, Version

if TYPE_CHECKING:
    from importlib.metadata import Distribution

__all__ = ["UnsupportedVersionError", "has_version", "installed_version", "require_version"]

Package = str | Callable[[], ModuleType]

# The nightlies of TorchRL and tensordict are numbered by date. The two are released together.
_FIRST_YEAR = 2022
_DATES_KNOWN_UNTIL = (2026, 8, 22)
_RELEASE_DATES = {
    "0.0.2": (2022, 9, 17),
    "0.0.3": (2022, 11, 21),
    "0.0.4": (2023, 2, 11),
    "0.1": (2023, 3, 16),
    "0.1.1": (2023, 5, 6),
    "0.2": (2023, 10, 5),
    "0.3": (2024, 1, 31),
    "0.4": (2024, 5, 2),
    "0.5": (2024, 7, 30),
    "0.6": (2024, 10, 22),
    "0.7": (2025, 2, 5),
    "0.8": (2025, 4, 30),
    "0.9": (2025, 7, 10),
    "0.10": (2025, 9, 16),
    "0.11": (2026, 1, 27),
    "0.12": (2026, 4, 27),
    "0.13": (2026, 6, 5),
    "0.14": (2026, 8, 15),
}


class UnsupportedVersionError(ModuleNotFoundError):
    """A package is missing, or its release is not one that the caller supports. pyvers raises the base class."""


def installed_version(package: Package) -> Version | None:
    """The version of the package that `import package` finds, or None if there is none or nothing states it.

    The package is imported only if no metadata lies beside it.
    """
    if callable(package):
        try:
            module = package()
        except ModuleNotFoundError:
            return None
        return _declared(module) or installed_version(module.__name__)
    name = package.partition(".")[0]
    if not is_importable(name):
        return None
    return _declared(sys.modules.get(name)) or recorded_version(name) or _after_importing(name)


def has_version(package: Package, from_version: str | None = None, to_version: str | None = None) -> bool:
    """Whether the package is installed at `from_version` or later, and below `to_version`."""
    check_range(from_version, to_version)
    if from_version is None and to_version is None and isinstance(package, str):
        return is_importable(package.partition(".")[0])
    version = installed_version(package)
    if version is None:
        return False
    if version.major >= _FIRST_YEAR and package_name(package).partition(".")[0] in ("torchrl", "tensordict"):
        version = _release_of_nightly(version)
    return (from_version is None or _reaches(version, from_version)) and not (
        to_version is not None and _reaches(version, to_version)
    )


def require_version(
    package: Package, from_version: str | None = None, to_version: str | None = None, *, feature: str = "This"
) -> None:
    """Raise `UnsupportedVersionError` unless `has_version` says yes."""
    if not has_version(package, from_version, to_version):
        wanted = describe_range(package, from_version, to_version)
        message = f"{feature} needs {wanted}, but {describe_installed(package)}"
        raise UnsupportedVersionError(message, name=package_name(package))


def check_range(from_version: str | None, to_version: str | None) -> None:
    for bound in (from_version, to_version):
        if bound is not None and not isinstance(bound, str):  # As a float, 0.10 is 0.1.
            raise TypeError(f"a version is a string such as '0.10', not {bound!r}")
        if bound is not None and _parse(bound) is None:
            raise ValueError(f"{bound!r} is not a version; write a release number such as '0.10'")
    if from_version is not None and to_version is not None and Version(from_version) >= Version(to_version):
        raise ValueError(f"no release is at least {from_version} and below {to_version}")


def package_name(package: Package) -> str:
    if isinstance(package, str):
        return package
    try:
        return package().__name__
    except ModuleNotFoundError as error:
        return error.name or repr(package)


def describe_range(package: Package, from_version: str | None, to_version: str | None) -> str:
    bounds = [f"{sign}{bound}" for sign, bound in ((">=", from_version), ("<", to_version)) if bound is not None]
    return package_name(package) + ",".join(bounds)


def describe_installed(package: Package) -> str:
    name = package_name(package)
    if version := installed_version(package):
        return f"{name} {version} is installed"
    return f"the installed {name} does not state its version" if has_version(name) else f"{name} is not installed"


def is_importable(name: str) -> bool:
    if name in sys.modules:
        # The gym shim is no installed gym.
        origin = getattr(getattr(sys.modules[name], "__spec__", None), "origin", None)
        return sys.modules[name] is not None and origin != "rl_migrate.shims.gym"
    spec = importlib.util.find_spec(name)
    # Any folder of that name, such as one that an uninstall left behind, imports as an empty namespace package.
    return spec is not None and (spec.origin is not None or recorded_version(name) is not None)


def recorded_version(name: str) -> Version | None:
    """The version in the metadata beside a package. Metadata elsewhere may belong to a copy that this one hides."""
    spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else importlib.util.find_spec(name)
    places = [] if spec is None else spec.submodule_search_locations or [spec.origin]
    return next(filter(None, (_recorded_in(name, str(Path(place).parent)) for place in places if place)), None)


@functools.cache
def _recorded_in(name: str, folder: str) -> Version | None:
    from importlib.metadata import distributions  # Slow to import.

    return _first_version(each for known in _aliases(name) for each in distributions(name=known, path=[folder]))


def _after_importing(name: str) -> Version | None:
    from importlib.metadata import distributions, packages_distributions

    return _declared(importlib.import_module(name)) or _first_version(
        each
        for known in (*_aliases(name), *packages_distributions().get(name, ()))
        for each in distributions(name=known)
    )


def _aliases(name: str) -> tuple[str, str]:
    return name, f"{name}-nightly"


def _first_version(distributions: Iterable[Distribution]) -> Version | None:
    return next(filter(None, (_parse(each.version) for each in distributions)), None)


def _declared(module: ModuleType | None) -> Version | None:
    return _parse(getattr(module, "__version__", None))


def _parse(text: object) -> Version | None:
    try:
        return Version(str(text))
    except InvalidVersion:
        return None


def _release_of_nightly(date: Version) -> Version:
    """The last release before a nightly such as 2025.8.8. One that is newer than the table counts as the newest."""
    if date.release > _DATES_KNOWN_UNTIL:
        return date
    return Version(next((name for name, day in reversed(_RELEASE_DATES.items()) if day <= date.release), "0.0.1"))


def _reaches(version: Version, bound: str) -> bool:
    limit = Version(bound)
    if limit.is_prerelease or limit.is_postrelease:
        return Version(version.public) >= limit
    # A nightly or a release candidate counts as the release that it leads to. pyvers compares runs of digits, which
    # is right once both sides are bare release numbers of one length.
    length = max(len(version.release), len(limit.release))
    have, need = (
        ".".join(map(str, (each.epoch, *each.release, *[0] * length)[: length + 1])) for each in (version, limit)
    )
    return bool(importlib.import_module("pyvers").implement_for.check_version(have, need, None))
