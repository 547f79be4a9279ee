"""What programs took from the old Atari emulators themselves: `atari_py`, and the games of `ale_py.roms`."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches

_MODULES = ("atari_py", "atari_py.games", "atari_py.ale_python_interface")


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _MODULES or not legacy.legacy_of(frame := legacy.asker(sys._getframe(1))[0]):
            return None
        notices.warn(frame, "gym-import", "A shim stands for atari-py.")
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        rows = importlib.import_module("rl_migrate.compat.catalogue.gym").table("atari")["paths"]
        for helper, paths in rows.items():
            for owner, _, name in (path.rpartition(".") for path in paths):
                if owner == module.__name__:
                    setattr(module, name, getattr(_helpers(), helper))


def install(patches: Patches) -> None:
    def serve_games(roms: ModuleType) -> None:
        def game(name: str) -> Any:
            games = {each.title().replace("_", ""): each for each in roms.get_all_rom_ids()}
            if name not in games or not legacy.legacy_of(legacy.asker(sys._getframe(1))[0]):
                raise AttributeError(f"module {roms.__name__!r} has no attribute {name!r}")
            return roms.get_rom_path(games[name])

        if hasattr(roms, "get_all_rom_ids"):
            patches.set(roms, "__getattr__", game)

    def forget() -> None:
        for name in _MODULES:
            if getattr(getattr(sys.modules.get(name), "__spec__", None), "loader", None) is finder:
                del sys.modules[name]

    patches.add_finder(finder := _Finder())
    patches.on_undo(forget)
    patches.when_imported("ale_py.roms", serve_games)


def _helpers() -> ModuleType:
    return importlib.import_module("rl_migrate.compat.runtime.atari_emulators")
