"""Answers `import gym`."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType, ModuleType
from typing import Any

from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._gym import emulators, handover, mujoco_py, pkg_resources, torchrl_backend
from rl_migrate.shims._gym.modern import SHIM, is_modern


class _Finder:
    def __init__(self, patches: Patches) -> None:
        self._patches = patches
        self._tree: Any = None
        self._importer: tuple[Any, Any] | None = None

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.startswith("gym.") and self._tree is not None:
            if not is_modern(legacy.asker(sys._getframe(1))[0]):
                advice = _part("_tree").advice_on(name.removeprefix("gym."))
                raise ModuleNotFoundError(f"No module named {name!r}{advice}", name=name)
        elif name == "gym":
            frame, _ = legacy.asker(sys._getframe(1))
            if not is_modern(frame) and not _steps_aside(frame):
                return ModuleSpec(name, self, origin=SHIM, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        frame, _ = legacy.asker(sys._getframe(1))
        importer = frame.f_globals.get("__name__"), frame.f_globals.get("__file__")
        release = _part("_release").chosen_for(*importer)
        doubt = "" if release.is_certain else " No pin names the release, so that is a guess."
        notices.warn(frame, "gym-import", f"A shim stands for gym {release.version}.{doubt}")
        self._importer = importer
        self._tree = _part("_tree").Tree(module)
        vars(module)["__file__"] = sys.modules[SHIM].__file__
        self.refresh()

    def refresh(self) -> None:
        """Follow the scopes in force."""
        if SHIM not in sys.modules:
            return
        release, origin = _part("_release"), ("__main__", legacy.scopes[0].origin)
        release.use(release.chosen_for(*self._importer or origin))
        if self._tree is not None:
            _drop_submodules()
            sys.modules.update(self._tree.submodules())

    def remove(self) -> None:
        if self._tree is not None:
            _drop_submodules()
            sys.modules.pop("gym", None)
        if SHIM in sys.modules:
            _part("_callers").forget()
        _finders.remove(self)


_finders: list[_Finder] = []
is_bridging = False
"""Envs pass between gymnasium and gym, which a real gym cannot do."""


def install(patches: Patches) -> None:
    _finders.append(finder := _Finder(patches))
    patches.add_finder(finder, first=True)
    patches.on_undo(finder.remove)
    emulators.install(patches)
    handover.install(patches)
    mujoco_py.install(patches)
    pkg_resources.install(patches)
    torchrl_backend.install(patches)


def refresh() -> None:
    for finder in _finders:
        finder.refresh()


def _steps_aside(frame: FrameType) -> bool:
    """For a project's own module `gym`, and for a real gym that the code may have been written for."""
    found = PathFinder.find_spec("gym")
    if importlib.util.find_spec("gymnasium") is None:
        return found is not None
    if found is None or found.origin is None:  # A mere folder of that name is no module.
        return False
    from importlib import metadata  # Slow to import.

    beside = next(iter(metadata.distributions(name="gym", path=[found.origin.rpartition("gym")[0]])), None)
    if beside is None:
        return True
    source = _part("_release").possible_for(frame.f_globals.get("__name__"), frame.f_globals.get("__file__"))
    return not is_bridging and any(beside.version.startswith(f"0.{each.minor}.") for each in source.releases)


def _drop_submodules() -> None:
    for name in [name for name in list(sys.modules) if name.startswith("gym.")]:
        del sys.modules[name]


def _part(name: str) -> Any:
    return importlib.import_module(f"{SHIM}.{name}")
