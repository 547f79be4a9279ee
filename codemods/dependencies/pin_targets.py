"""What a raised pin asks for, and what is known about the packages around it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from packaging.version import Version

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.dependencies.torch_pairs import torch_range
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import gym
from rl_migrate.compat.pins.formats import Pin
from rl_migrate.compat.pins.syntax import is_below

# By minor version of Python 3: the first and the last series that install on it. None is no bound.
_SERIES_FOR_PYTHON: Mapping[str, Mapping[int, tuple[str | None, str | None]]] = {
    "gymnasium": {7: (None, "0.28"), 8: (None, "1.1"), 9: (None, "1.1")},
    "numpy": {
        7: (None, "1.21"),
        8: ("1.17", "1.24"),
        9: ("1.19", "2.0"),
        10: ("1.21", "2.2"),
        11: ("1.23", None),
        12: ("1.26", None),
        13: ("2.1", None),
        14: ("2.3", None),
    },
    "torch": {
        7: (None, "1.13"),
        8: ("1.4", "2.4"),
        9: ("1.7", "2.8"),
        10: ("1.11", None),
        11: ("1.13", None),
        12: ("2.2", None),
        13: ("2.5", None),
        14: ("2.9", None),
    },
}
TIED_TO_TORCH = ("functorch", "torchaudio", "torchtext", "torchvision")
# An extra of gym or gymnasium: the release of gymnasium that lacks it, and the extras that took its place.
_RETIRED_EXTRAS: Mapping[str, tuple[str, tuple[str, ...]]] = {
    "accept-rom-license": ("1.0", ("atari",)),
    "board-game": ("0", ()),
    "mujoco-py": ("1.2", ("mujoco",)),
    "nomujoco": ("0", ("box2d", "classic-control", "other", "toy-text")),
    "parameter-tuning": ("0", ()),
    "robotics": ("0", ()),
}
# In these three tables, each package has the first release of which it is no longer true, or None.
NEEDS_GYM: Mapping[str, str | None] = {
    **dict.fromkeys(("baselines", "d4rl", "garage", "ma-gym", "minerl", "pfrl", "procgen", "stable-baselines")),
    **dict.fromkeys(("gym-all", "gym-atari", "gym-box2d", "gym-minigrid", "gym-retro", "tf-agents", "vmas")),
    **dict.fromkeys(("rl-zoo3", "sb3-contrib", "stable-baselines3"), "2"),
    "highway-env": "1.8",
    "pettingzoo": "1.22",
    "tianshou": "0.5",
}
NEEDS_GYMNASIUM_0: Mapping[str, str | None] = dict.fromkeys(("rl-zoo3", "sb3-contrib", "stable-baselines3"), "2.4")
NEEDS_NUMPY_1: Mapping[str, str | None] = {
    "gym": None,
    "matplotlib": "3.8.4",
    "numpy-base": "2",
    "opencv-python": "4.10",
    "pandas": "2.2.2",
    "scikit-learn": "1.4.2",
    "scipy": "1.13",
    "tensorflow": "2.18",
    "torch": "2.3",
}
MODULES_THAT_NEED_GYM = ("baselines", "pfrl", "stable_baselines", *gym.table("env_packages"))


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
            name = re.sub(r"[_.]", "-", extra.lower())
            since, successors = _RETIRED_EXTRAS.get(name, ("0", (name,)))
            new += successors if self.release >= Version(since) else (name,)
            lost += [] if successors else [extra]
        return list(dict.fromkeys(new)), lost


def target_of(package: str, versions: Versions) -> Target:
    release = versions.targets[package]
    first, last = _series_for(package, versions)
    floor = min(Version(f"{release.major}.{release.minor}"), last or release)
    if package == "torch":
        floor = min(torch_range(versions.targets["torchrl"])[0], floor)
    return Target(package, release, None if first and floor < first else floor)


def needs_newer_python(package: str, lowest: Version, python: Version) -> bool:
    """No release from `lowest` on installs on that Python."""
    if package in catalogue.PACKAGES:
        return catalogue.python_needed(package, lowest) > python
    _, last = _SERIES_FOR_PYTHON.get(package, {}).get(python.minor, (None, None))
    return last is not None and lowest.release[:2] > Version(last).release


def cannot_be_installed(pin: Pin, versions: Versions) -> bool:
    """It allows no release that is built for the target Python."""
    first, _ = _series_for(pin.package, versions)
    return first is not None and is_below(pin.specifier, first)


def _series_for(package: str, versions: Versions) -> tuple[Version | None, Version | None]:
    first, last = _SERIES_FOR_PYTHON.get(package, {}).get(versions.stack_python.minor, (None, None))
    return Version(first) if first else None, Version(last) if last else None


def listed_in(table: Mapping[str, str | None], pins: Iterable[Pin]) -> list[Pin]:
    """The requirements that allow no release but those of which the table is true."""
    listed = [(pin, table[pin.package]) for pin in pins if pin.package in table]
    return [pin for pin, first in listed if first is None or is_below(pin.specifier, Version(first))]
