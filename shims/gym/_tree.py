"""Builds gym's modules. They look each name up when it is used, so they load nothing early and follow the release."""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
import re
import sys
from functools import cache, partial
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

from packaging.version import Version

from rl_migrate.compat.catalogue.gym import path_on
from rl_migrate.compat.catalogue.gym_tables import lifetimes
from rl_migrate.shims._core.errors import missing_name
from rl_migrate.shims._core.legacy import asker
from rl_migrate.shims._gym.modern import SHIM, is_modern, no_gym
from rl_migrate.shims.gym import _release
from rl_migrate.shims.gym._names import ENV_FAMILIES, MODULES, WHOLE_MODULES

_ENTRY = re.compile(r"([\w.]*)(?:=(\w+))?(?:>(\d+))?(?:<(\d+))?")


class _Entry(NamedTuple):
    name: str
    home: str
    name_there: str
    after: int
    before: int

    @staticmethod
    def parse(text: str, home: str) -> _Entry:
        match = _ENTRY.fullmatch(text)
        assert match, text
        home = f"{SHIM}.{home}" if home.startswith("_") else home
        return _Entry(match[1], home, match[2] or match[1], int(match[3] or 0), int(match[4] or 99))

    def exists(self) -> bool:
        """Where the release is a guess, the names of all releases are served."""
        release = _release.current()
        return not release.is_certain or self.after < release.series < self.before


class Tree:
    """The modules under one import name."""

    def __init__(self, top: ModuleType) -> None:
        self._top = top.__name__
        self._modules = {"": top}
        self._furnish(top, "")

    def module(self, path: str) -> ModuleType:
        if path not in self._modules:
            module = self._modules[path] = ModuleType(f"{self._top}.{path}")
            is_package = any(each.startswith(f"{path}.") for each in _modules())
            module.__spec__ = ModuleSpec(module.__name__, None, is_package=is_package)
            vars(module).update({"__path__": []} if is_package else {})
            self._furnish(module, path)
        return self._modules[path]

    def submodules(self, *, of_any_release: bool = False) -> dict[str, ModuleType]:
        """What belongs in `sys.modules`."""
        paths = [path for path, entry in _modules().items() if path and (of_any_release or entry.exists())]
        return {f"{self._top}.{path}": self._child(path) for path in paths}

    def _child(self, path: str) -> ModuleType:
        entry = _modules()[path]
        if not entry.home.startswith(f"{SHIM}."):
            return self.module(path)
        module = importlib.import_module(entry.home)
        vars(module).setdefault("__getattr__", partial(_refuse, path))
        return module

    def _furnish(self, module: ModuleType, path: str) -> None:
        served: dict[tuple[str, Any, _release.Release], Any] = {}

        def look_up(name: str) -> Any:
            caller = sys._getframe(1)
            key = name, caller.f_globals.get("__name__"), _release.current()
            if key in served:  # Programs write `spaces.Box` in their inner loops.
                return served[key]
            if name == "__all__":
                return [each for each in listed() if not each.startswith("_")]
            if name.startswith("__") and name != "__version__":
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            frame, _ = asker(caller)
            is_known = name in _names_in(path) or f"{path}.{name}".lstrip(".") in _modules()
            if is_known and self._top == "gym" and is_modern(frame):
                raise no_gym()
            if is_known or _mirrored(path):
                _release.settle(frame)
            found = self.value(path, name)
            if frame is caller and key[2] == _release.current():
                served[key] = found
            return found

        def listed() -> list[str]:
            names = [name for name, entry in _names_in(path).items() if entry.exists()]
            children = [each.rpartition(".") for each, entry in _modules().items() if each and entry.exists()]
            mirrored = dir(importlib.import_module(f"gymnasium.{path}")) if _mirrored(path) else []
            return sorted({*names, *mirrored, *(child for parent, _, child in children if parent == path)})

        vars(module).update(__getattr__=look_up, __dir__=lambda: sorted({*vars(module), *listed()}))

    def value(self, path: str, name: str) -> Any:
        entry, child = _names_in(path).get(name), f"{path}.{name}".lstrip(".")
        if entry and entry.exists():
            return getattr(sys.modules.get(entry.home) or importlib.import_module(entry.home), entry.name_there)
        if child in _modules() and _modules()[child].exists():
            return self._child(child)
        if _mirrored(path) and hasattr(home := importlib.import_module(f"gymnasium.{path}"), name):
            return importlib.import_module(f"{SHIM}._envs.builtin").old_form(getattr(home, name))
        return _refuse(path, name)


def _refuse(path: str, name: str) -> NoReturn:
    advice = "" if name.startswith("__") else advice_on(f"{path}.{name}".lstrip("."))
    message, frame = f"module {f'gym.{path}'.rstrip('.')!r} has no attribute {name!r}{advice}", sys._getframe()
    while frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    raise missing_name(frame, message) if advice else AttributeError(message)


def advice_on(path: str) -> str:
    """To follow the message that a path below `gym` does not exist."""
    parent, _, name = path.rpartition(".")
    if path in _modules() or name in _names_in(parent):
        return f": gym {_release.current().version}, which the shim stands for, did not have it"
    row = path_on(f"gym.{path}", Version("99"))
    if row.new is None:
        return f". {row.note}"
    return f". The shim lacks it; use {row.new}." if lifetimes(f"gym.{path}") else ""


def _mirrored(path: str) -> bool:
    return path in _modules() and _modules()[path].home == "gymnasium"


@cache
def _names_in(path: str) -> dict[str, _Entry]:
    text = next((names for module, names in MODULES.items() if _Entry.parse(module, "").name == path), "")
    lines = [line.strip().partition(": ") for line in text.splitlines()]
    entries = [_Entry.parse(name, home) for home, _, names in lines for name in names.split()]
    return {entry.name: entry for entry in entries}


@cache
def _modules() -> dict[str, _Entry]:
    entries = [_Entry.parse(path, "") for path in MODULES]
    entries += [_Entry.parse(path, home) for path, home in WHOLE_MODULES.items()]
    spec = importlib.util.find_spec("gymnasium")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("The gym shim runs on gymnasium: pip install 'rl-migrate[gym]'", name="gymnasium")
    for family in ENV_FAMILIES:
        found = pkgutil.iter_modules([str(Path(spec.origin).parent / "envs" / family)])
        paths = [f"envs.{family}", *(f"envs.{family}.{each.name}" for each in found)]
        entries += [_Entry.parse(path, "gymnasium") for path in paths]
    return {entry.name: entry for entry in entries}
