"""Gives code for Stable-Baselines3 1.x, which spoke gym's API, the gym shim's envs. Importing this loads no library."""

from __future__ import annotations

import importlib
import inspect
import sys
from functools import partial, wraps
from types import FrameType, ModuleType
from typing import Any

from rl_migrate.compat import stored
from rl_migrate.compat.catalogue import sb3
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._core.source import is_installed
from rl_migrate.shims._gym.modern import SHIM, is_gym_the_shim

_ROW = "gym_api"
_LOADERS = {"load_from_pkl", "load_from_zip_file"}


def install(patches: Patches) -> None:
    for package in sb3.MODULES:
        patches.when_imported(package, partial(_serve, patches), submodules=True)


def speaks_gym(code: legacy.Legacy | None) -> bool:
    age = code.source(sb3.PACKAGE).crosses(sb3.change(_ROW)["since"]) if code else "no"
    if age == "no" or not any(scope.steps_as_gym for scope in legacy.scopes):
        return False
    return age == "yes" or bool(legacy.planned) or is_gym_the_shim()


def _is_asked_by_old_code(frame: FrameType) -> bool:
    found = legacy.nearest_legacy(frame)
    return found is not None and speaks_gym(found[1])


def _part(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}")


def _serve(patches: Patches, module: ModuleType) -> None:
    row, names = sb3.change(_ROW), vars(module)
    _serve_files(patches, module)
    served = {name: each for name, each in names.items() if _is_served(each, (*row["wrappers"], *row["envs"]))}
    if module.__name__ in (*row["wrappers"], *row["envs"]):
        _offer(patches, module, {name: partial(_old_class, each) for name, each in served.items()})
    elif module.__name__.endswith(".common.env_util"):
        for name in ("make_vec_env", "unwrap_wrapper"):
            _replace(patches, module, name, is_for_all=name == "unwrap_wrapper")
    elif module.__name__.endswith(".common.base_class"):
        _replace(patches, module, "maybe_make_env")


def _serve_files(patches: Patches, module: ModuleType) -> None:
    for name in vars(module).keys() & _LOADERS:  # Each module that has imported one has its own name for it.
        if not hasattr(vars(module)[name], "__wrapped__"):
            patches.set(module, name, _converting(vars(module)[name], 0))
    if module.__name__.endswith(".vec_env.vec_normalize"):
        patches.set(module.VecNormalize, "load", staticmethod(_converting(module.VecNormalize.load, 0)))
    elif module.__name__ == f"{sb3.MODULES[0]}.common.policies":
        patches.set(module.BaseModel, "load", classmethod(_converting(module.BaseModel.load.__func__, 1)))


def _converting(load: Any, position: int) -> Any:
    """A file may be older than the code that loads it, so the code's release does not matter."""

    @wraps(load)
    def converting(*args: Any, **kwargs: Any) -> Any:
        if not is_installed(sb3.PACKAGE, sb3.change("saved")["since"]):
            return load(*args, **kwargs)
        bound = inspect.signature(load).bind(*args, **kwargs)
        name = list(bound.arguments)[position]
        bound.arguments[name] = copy = stored.converted(given := bound.arguments[name])
        if copy is not given and (found := legacy.nearest_legacy(sys._getframe(1))):
            notices.warn(found[0], "sb3-load", "This old file is converted at each load; see `rl-migrate convert`.")
        return load(*bound.args, **bound.kwargs)

    return converting


def _is_served(value: object, modules: tuple[str, ...]) -> bool:
    return isinstance(value, type) and value.__module__.startswith(modules) and hasattr(value, "step")


def _old_class(today: type) -> type:
    found: type = _part("classes").old_class(today)
    return found


def _offer(patches: Patches, module: ModuleType, makers: dict[str, Any]) -> None:
    """Old code that reads one of these names gets another object than the library's own code does."""

    class Offering(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            if name in makers and speaks_gym(legacy.asker(sys._getframe(1))[1]):
                return makers[name]()
            return super().__getattribute__(name)

    module.__class__ = Offering
    patches.on_undo(partial(setattr, module, "__class__", ModuleType))


def _replace(patches: Patches, module: ModuleType, name: str, *, is_for_all: bool = False) -> None:
    original = vars(module)[name]

    @wraps(original)
    def replaced(*args: Any, **kwargs: Any) -> Any:
        # A worker has no frame of the project's.
        is_served = SHIM in sys.modules if is_for_all else _is_asked_by_old_code(sys._getframe(1))
        return getattr(_part("making"), name)(original, *args, **kwargs) if is_served else original(*args, **kwargs)

    patches.set(module, name, replaced)
