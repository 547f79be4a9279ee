"""Lets the libraries' modules answer legacy code with the old forms, and makes the modules that are gone importable."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import facts
from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._core.source import is_installed
from rl_migrate.shims._torchrl import bypass, names, preparation
from rl_migrate.shims._torchrl.site import Site

_plain_attribute = ModuleType.__getattribute__


class _Watched(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        return _attribute(self, name, sys._getframe(1))

    def __reduce__(self) -> tuple[Any, ...]:  # cloudpickle knows only the plain class.
        return importlib.import_module, (self.__name__,)


class _Gone(_Watched):
    """A module that the installed release lacks. All its names come from the catalogue."""


def _class_for(module: ModuleType) -> type[_Watched]:
    """The libraries have import statements on their hot paths. Each reads `__spec__`, `__path__` and often a helper."""
    own = vars(module)
    # A private helper that is still there needs no shim, as the catalogue has no arguments for it.
    private = (name for name in own if name[0] == "_" and name != "__all__")
    unchanged = {name for name in private if not issubclass(type(own[name]), type | ModuleType)}
    no_path = "__path__" not in own and "__getattr__" not in own
    message = f"module {module.__name__!r} has no attribute '__path__'"

    class Watched(_Watched):
        def __getattribute__(self, name: str) -> Any:
            if name in unchanged:
                return _plain_attribute(self, name)
            if no_path and name == "__path__":
                raise AttributeError(message)  # Python takes longer to find that out than all these calls do.
            return _attribute(self, name, sys._getframe(1))

    return Watched


def _attribute(module: ModuleType, name: str, frame: FrameType) -> Any:
    if bypass.LIBRARY in frame.f_globals or (name[:2] == "__" and name != "__all__"):
        return _plain_attribute(module, name)
    # importlib only asks whether a submodule has to be imported.
    if frame.f_code.co_name == "_handle_fromlist" and name != "__all__":
        return _plain_attribute(module, name)
    frame, code = legacy.asker(frame)
    if code is None:
        if isinstance(value := _plain_attribute(module, name), _Gone):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return value
    site = Site(frame, code)
    preparation.meet(code)
    if name == "__all__":
        return names.star_names(module, code)
    value = names.old_attribute(module, name, site)
    preparation.prepare(value, code)
    return value


class _GoneFinder:
    def __init__(self, patches: Patches) -> None:
        self._patches = patches

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in catalogue.PACKAGES or not (spans := facts.module_spans(name)):
            return None
        if not is_installed(name.partition(".")[0], str(spans[0].since)) or not _is_wanted(sys._getframe(1)):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Gone(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        self._patches.on_undo(lambda: _remove(module))


def install(patches: Patches) -> None:
    def watch(module: ModuleType) -> None:
        patches.set(module, bypass.LIBRARY, True)
        if type(module) is ModuleType:
            module.__class__ = _class_for(module)
            patches.on_undo(lambda: setattr(module, "__class__", ModuleType))

    preparation.begin(patches)
    patches.add_finder(_GoneFinder(patches))
    for package in ("tensordict", "torchrl"):  # In the order in which they load, which the patches keep.
        patches.when_imported(package, watch, submodules=True)
        patches.when_imported(package, preparation.loaded)


def refresh() -> None:
    preparation.catch_up()


def _is_wanted(frame: Any) -> bool:
    """By legacy code, or by a shim on its behalf."""
    frame, code = legacy.asker(frame)
    return code is not None or frame.f_globals.get("__name__") == names.__name__


def _remove(module: ModuleType) -> None:
    parent, _, name = module.__name__.rpartition(".")
    if sys.modules.get(module.__name__) is module:
        del sys.modules[module.__name__]
    if parent in sys.modules and vars(sys.modules[parent]).get(name) is module:
        delattr(sys.modules[parent], name)
