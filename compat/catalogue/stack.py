"""Which releases of the libraries, of Python and of the packages around them go together."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase

from packaging.version import Version

from rl_migrate.compat.catalogue.release_list import PACKAGES, python_needed, releases
from rl_migrate.compat.catalogue.storage import curated, version

_ROWS = curated("stack")

TIED_TO_TORCH: tuple[str, ...] = tuple(_ROWS["tied_to_torch"])
BRING_TORCHRL: tuple[str, ...] = tuple(_ROWS["bring_torchrl"])
NEED_TORCHRL: tuple[str, ...] = tuple(_ROWS["need_torchrl"])
EXTENSION_LOADS_ON: Mapping[str, str] = _ROWS["extension_loads_on"]


def is_tool(package: str) -> bool:
    return any(fnmatchcase(package, pattern) for pattern in _ROWS["tools"])


def modules_that_need_gym() -> tuple[str, ...]:
    return (*_ROWS["modules_that_need_gym"], *curated("gym")["env_packages"])


def torch_range(torchrl: Version) -> tuple[Version, Version]:
    """The lowest and the highest series."""
    rows = _ROWS["torch_for_torchrl"]
    row = rows[max((each for each in rows if version(each).release <= torchrl.release[:2]), key=version)]
    return version(row["first"]), version(f"{row['last']}.0") if "last" in row else releases("torch")[-1]


def series_for_python(package: str, python: Version) -> tuple[Version | None, Version | None]:
    """The first and the last series that install on it. None is no bound."""
    row = _ROWS["series_for_python"].get(package, {}).get(f"{python.major}.{python.minor}", {})
    first, last = (version(row[end]) if end in row else None for end in ("first", "last"))
    return first, last


def python_floor(package: str, release: Version) -> Version:
    """The lowest Python that a release installs on. None before 3.7 is told apart."""
    if package in PACKAGES:
        return python_needed(package, release)
    rows = _ROWS["series_for_python"].get(package, {}).items()
    ends = {version(python).minor: version(row["last"]).release for python, row in rows if "last" in row}
    return version(f"3.{max((minor + 1 for minor, last in ends.items() if last < release.release[:2]), default=7)}")


def extras_for(extra: str, gymnasium: Version) -> tuple[str, ...]:
    """What to ask of that release in place of an extra of gym or an older gymnasium."""
    row = _ROWS["retired_extras"].get(extra)
    return tuple(row["successors"]) if row and gymnasium >= version(row.get("since", "0")) else (extra,)
