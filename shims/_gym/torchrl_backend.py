"""TorchRL's choice between gym and gymnasium. It must never run on the shim."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Callable
from functools import partial, wraps
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._gym.modern import SHIM, is_gym_the_shim, no_gym

_HOME = "torchrl.envs.libs.gym"
# What lies between `GymEnv(backend=...)` and `set_gym_backend`.
_BETWEEN = (_HOME, "torchrl.envs.common", "rl_migrate.shims.")


def install(patches: Patches) -> None:
    patches.when_imported(_HOME, partial(_redirect, patches))


def _redirect(patches: Patches, module: ModuleType) -> None:
    """Old code that asks for gym gets gymnasium, which takes the shim's envs and ids."""
    cls = module.set_gym_backend
    initialise, today = cls.__init__, vars(cls)["backend"]

    @wraps(initialise)
    def __init__(self: Any, backend: Any) -> None:
        frame = sys._getframe(1)
        while frame.f_back and str(frame.f_globals.get("__name__")).startswith(_BETWEEN):
            frame = frame.f_back
        if legacy.legacy_of(frame) and _means_the_shim(backend):
            notices.warn(frame, "gym-import", "TorchRL uses gymnasium in place of gym.")
            backend = "gymnasium"
        elif legacy.legacy_of(frame) and callable(backend):
            backend = partial(_backend_from, backend)
        initialise(self, backend)

    def backend(self: Any) -> Any:
        # TorchRL would make the shim its default before it found that it cannot use it.
        if _means_the_shim(found := today.fget(self)):
            raise no_gym()
        return found

    patches.set(cls, "__init__", __init__)
    patches.set(cls, "backend", today.getter(backend))


def _backend_from(function: Callable[[], Any]) -> Any:
    backend = function()
    return importlib.import_module("gymnasium") if _means_the_shim(backend) else backend


def _means_the_shim(backend: object) -> bool:
    name = backend.__name__ if isinstance(backend, ModuleType) else backend
    if name != "gym":
        return name == SHIM
    if "gym" in sys.modules:
        return is_gym_the_shim()
    return getattr(PathFinder.find_spec("gym"), "origin", None) is None
