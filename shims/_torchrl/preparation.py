"""Decides which patches the legacy code of this process needs. The rest are never made, and cost nothing."""

from __future__ import annotations

from types import ModuleType

from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.areas import PATCHES
from rl_migrate.shims._torchrl.classes import Classes
from rl_migrate.shims._torchrl.site import is_library, library_object

# Code gets their instances from the library, without ever naming them.
_HANDED_OUT = {
    "tensordict": ("TensorDictBase", "TensorDict", "LazyStackedTensorDict"),
    "torchrl": ("data.Categorical", "data.Composite", "data.tensor_specs.Box", "envs.EnvBase", "envs.Transform"),
}


class _State:
    def __init__(self, patches: Patches) -> None:
        self.patches, self.classes = patches, Classes(patches)
        self.loaded: list[str] = []
        self.met: dict[Legacy, int] = {}
        """With how many packages were loaded then."""
        self.made: set[object] = set()
        self.has_caught_up = False


_states: list[_State] = []


def begin(patches: Patches) -> None:
    _states.append(_State(patches))
    patches.on_undo(_states.clear)


def loaded(module: ModuleType) -> None:
    for state in _states:
        state.loaded.append(module.__name__)
        if state.has_caught_up:  # Otherwise `install` is under way, and ends with it.
            catch_up()


def catch_up() -> None:
    """Serves what legacy code imported before `install`, and code that handles the libraries' objects unimported."""
    for state in _states:
        state.has_caught_up = True
        if not state.loaded:
            return
        for code in list(state.met):
            meet(code)
        for scope in legacy.scopes:
            for code in [Legacy(name, None, [scope]) for name in ("", *scope.packages)]:
                if code.source("torchrl").is_known or code.source("tensordict").is_known:
                    meet(code)
        for names, code in legacy.loaded_legacy_modules():
            for value in [each for each in list(names.values()) if issubclass(type(each), type) and is_library(each)]:
                meet(code)
                prepare(value, code)


def meet(code: Legacy) -> None:
    for state in _states:
        if state.met.get(code) == len(state.loaded):
            return
        state.met[code] = len(state.loaded)
        for patch, needed, package, changed in PATCHES:
            if needed in state.loaded and patch not in state.made and code.source(package).crosses(changed) != "no":
                state.made.add(patch)
                patch(state.patches)
        for package in state.loaded:
            for name in _HANDED_OUT[package]:
                prepare(library_object(f"{package}.{name}"), code)


def prepare(value: object, code: Legacy) -> None:
    for state in _states:
        if isinstance(value, type):
            state.classes.prepare(value, code)
