"""The cells of tox.ini, and the releases that each claims to hold."""

from __future__ import annotations

import configparser
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Cell:
    name: str
    releases: Mapping[str, str]
    """By the name on PyPI, and `python`."""

    def holds(self, requirements: Mapping[str, str]) -> bool:
        return all(
            package in self.releases and _stands_for(package, self.releases[package], wanted)
            for package, wanted in requirements.items()
        )


def _stands_for(package: str, held: str, wanted: str) -> bool:
    if package == "torch":  # conda-forge has no CPU build of some patch releases.
        return Version(held).release[:2] == Version(wanted).release[:2]
    return Version(held) == Version(wanted)


def all_cells(tox_ini: Path = ROOT / "tox.ini") -> list[Cell]:
    config = configparser.ConfigParser(interpolation=None)
    config.read_string(tox_ini.read_text("utf-8"))
    return [
        Cell(name.removeprefix("testenv:"), _releases(section["conda"].split(), section.get("pins", "").split()))
        for name, section in config.items()
        if "conda" in section
    ]


def _releases(conda: list[str], pins: list[str]) -> dict[str, str]:
    pairs = [spec.split("=")[:2] for spec in conda if "=" in spec] + [pin.split("==") for pin in pins]
    return {"torch" if package == "pytorch" else package.lower(): release for package, release in pairs}


def first_to_hold(requirements: Mapping[str, str], cells: Iterable[Cell]) -> Cell | None:
    return next((cell for cell in cells if cell.holds(requirements)), None)
