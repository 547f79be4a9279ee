"""Which env API an installed package speaks, by its metadata and its source. Nothing of it is imported."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from rl_migrate.compat.catalogue.neighbours import gym_packages
from rl_migrate.compat.pins.distributions import owners
from rl_migrate.compat.pins.folders import names_in

Api = Literal["gym", "gymnasium", "none", "unknown"]

_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE)
_UNPACKED_STEP = re.compile(rb"^[ \t]*\(?((?:[\w.\[\]]+, *){3,4})[\w.\[\]]+\)? *=.*\.step\(", re.MULTILINE)
_REQUIRED = re.compile(rb"^Requires-Dist: *(gym|gymnasium)(?![\w.-])(?!.*\bextra\b)", re.MULTILINE | re.IGNORECASE)


def search_path(root: Path) -> list[Path]:
    """The project's own environments and the active one come first, since rl-migrate may be installed elsewhere."""
    homes = [root / name for name in names_in(root) if os.path.isfile(root / name / "pyvenv.cfg")]  # noqa: PTH113
    homes += [Path(home) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (home := os.environ.get(name))]
    sites = [site for home in homes for site in sorted(home.glob("[Ll]ib/site-packages"))]
    sites += [site for home in homes for site in sorted(home.glob("lib/python*/site-packages"))]
    own = (Path(each).absolute() for each in sys.path if each)
    return list(dict.fromkeys([*sites, *(each for each in own if each not in (root, Path.cwd()))]))


def listing(root: Path) -> list[tuple[Path, list[str]]]:
    """It changes when a package is installed, removed or raised."""
    return [(folder, [name for name in names_in(folder) if name != "__pycache__"]) for folder in search_path(root)]


def api_of(package: str, search: Sequence[Path]) -> Api:
    """Where it is not installed, the catalogue answers."""
    places = (place for folder in search for place in (folder / package, folder / f"{package}.py"))
    found = next((place for place in places if any(_sources([place]))), None)
    return api_at([found]) if found else "gym" if package in gym_packages() else "unknown"


def api_at(places: Sequence[Path]) -> Api:
    """For the folders or the file of one package. One that supports both counts as gymnasium's."""
    metadata = (each / "METADATA" for place in places for each in owners(place.parent, [place]))
    required = {name.lower() for text in _texts(metadata) for name in _REQUIRED.findall(text)}
    imported: set[str] = set()
    widths: set[int] = set()
    steps = False
    for text in _texts(_sources(places)):
        for module, listed in _IMPORT.findall(text):
            imported.update(re.findall(r"(?:^|,)\s*(\w+)", (module or listed).decode()))
        if b".step(" in text:
            steps = True
            widths.update(targets.count(b",") + 1 for targets in _UNPACKED_STEP.findall(text))
    if "gymnasium" in imported and required != {b"gym"}:
        return "gymnasium"
    if "gym" in imported or not imported.isdisjoint(gym_packages()) or widths == {4}:
        return "gym"
    if b"gymnasium" in required or 5 in widths:
        return "gymnasium"
    return "gym" if required else "unknown" if steps else "none"


def _sources(places: Sequence[Path]) -> Iterator[Path]:
    for place in places:
        if place.suffix == ".py" and os.path.isfile(place):  # noqa: PTH113
            yield place
        for folder, children, names in os.walk(place):
            children[:] = [each for each in children if each not in ("tests", "__pycache__")]
            yield from (Path(folder, name) for name in names if name.endswith(".py"))


def _texts(files: Iterable[Path]) -> Iterator[bytes]:
    for file in files:
        with suppress(OSError):
            yield file.read_bytes() if file.is_file() else b""
