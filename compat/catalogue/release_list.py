"""The releases that the catalogue knows."""

from __future__ import annotations

from datetime import date
from functools import cache

from packaging.version import Version

from rl_migrate.compat.catalogue.storage import curated, version

PACKAGES = ("torchrl", "tensordict")
SERIES_PACKAGES = ("gym", "gymnasium", "numpy", "torch", "stable-baselines3", "pettingzoo")
"""Known by their series alone, with curated rows and no generated tables."""
NIGHTLY = Version("100")
"""A release from here on is a nightly that is numbered by its year, and says nothing."""


def package_of(path: str) -> str:
    return path.partition(".")[0]


def module_of(package: str) -> str:
    """The name by which a package is imported."""
    return package.replace("-", "_")


@cache
def releases(package: str) -> tuple[Version, ...]:
    """Oldest first."""
    return tuple(map(version, curated("series" if package in SERIES_PACKAGES else "releases")[package]))


def is_beyond(package: str, release: Version) -> bool:
    """Whether it is later than all that the catalogue knows. A nightly that is numbered by its date is not."""
    parts = 2 if package in SERIES_PACKAGES else 3
    return releases(package)[-1].release[:parts] < release.release[:parts] and release < NIGHTLY


def newest_known(package: str) -> str:
    newest = releases(package)[-1]
    return f"{newest.major}.{newest.minor}" if package in SERIES_PACKAGES else str(newest)


def companions(package: str, release: Version) -> tuple[Version, ...]:
    """The releases of the other package that went with `release`, oldest first. A new tensordict may have none yet."""
    known = str(_nearest(package, release))
    torchrl = curated("releases")["torchrl"]
    if package == "torchrl":
        return tuple(map(version, torchrl[known]["tensordict"]))
    paired = tuple(version(each) for each, row in torchrl.items() if known in row["tensordict"])
    # A release that came out just before its TorchRL, which then asked for a later patch, goes with its series.
    return paired or tuple(_series("torchrl", version(known)))


def newest_on(package: str, day: date) -> Version | None:
    """The last release that code of that day can have been written for. None if there was none yet."""
    known, days = releases(package), curated("dates")[package]
    count = max((at for at, release in enumerate(known, 1) if days.get(str(release), date.min) <= day), default=0)
    count += package in PACKAGES  # They were often installed from git, ahead of a release.
    return known[:count][-1] if count else None


def python_needed(package: str, release: Version) -> Version:
    return version(curated("releases")[package][str(_nearest(package, release))]["python"])


@cache
def _nearest(package: str, release: Version) -> Version:
    """The known release that stands for one that is not listed: the last before it, in its series if possible."""
    known = _series(package, release) or releases(package)
    return max((each for each in known if each <= release), default=known[0])


def _series(package: str, release: Version) -> list[Version]:
    return [each for each in releases(package) if (each.major, each.minor) == (release.major, release.minor)]
