"""The libraries that look for an installed gym, and must not find the shim."""

from __future__ import annotations

import sys
from functools import cache
from types import FrameType

from rl_migrate.compat.installed import has_version

SHIM = "rl_migrate.shims.gym"
# From which release each is written for gymnasium.
_LIBRARIES = {
    "gymnasium": None,
    "pyvers": None,
    "sb3_contrib": "2",
    "shimmy": None,
    "stable_baselines3": "2",
    "tensordict": None,
    "torchrl": None,
}


def is_modern(frame: FrameType) -> bool:
    return is_modern_module(str(frame.f_globals.get("__name__")))


@cache
def is_modern_module(name: str) -> bool:
    top = name.partition(".")[0]
    if top not in _LIBRARIES:
        return name.startswith("rl_migrate.compat.")
    return _LIBRARIES[top] is None or has_version(top, _LIBRARIES[top])


def no_gym() -> ModuleNotFoundError:
    return ModuleNotFoundError("No module named 'gym'", name="gym")


def is_gym_the_shim() -> bool:
    return getattr(getattr(sys.modules.get("gym"), "__spec__", None), "origin", None) == SHIM
