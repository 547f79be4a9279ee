"""The old Atari emulators outside gym: `atari_py`, what `ale_py` lost, and the ids in Stable-Baselines3."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._gym.modern import SHIM, is_gym_the_shim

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

    def serve_gym_env(env: ModuleType) -> None:
        """`ale_py.env` was a package, with the env for gym in a module of its own."""

        def env_class(name: str) -> Any:
            if name != "AtariEnv" or not legacy.legacy_of(frame := legacy.asker(sys._getframe(1))[0]):
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            notices.warn(frame, "gym-import", "A shim stands for ale-py's env for gym.")
            importlib.import_module(f"{SHIM}._release").settle(frame)
            return importlib.import_module(f"{SHIM}._envs.atari").env_class()

        if not hasattr(env, "__path__"):
            module = ModuleType(f"{env.__name__}.gym")
            vars(module)["__getattr__"], sys.modules[module.__name__] = env_class, module
            patches.set(env, "gym", module)
            patches.on_undo(lambda: sys.modules.pop(module.__name__, None))

    def serve_baselines(registration: ModuleType) -> None:
        """Stable-Baselines3 2 gives gymnasium the ids that its first release gave gym."""

        def find_spec(env_id: str) -> Any:
            is_baselines = sys._getframe(2).f_globals.get("__name__", "").startswith("stable_baselines3.")
            if is_baselines and is_gym_the_shim():
                old = importlib.import_module(f"{SHIM}._registration")
                if isinstance(spec := old.registry.get(env_id), old.ids.AtariSpec):
                    old.ids.warn_if_changed(spec)
                    helper, limit = spec.creator()._today, spec.max_episode_steps
                    return registration.EnvSpec(env_id, helper, max_episode_steps=limit, kwargs=spec.kwargs)
            return original(env_id)

        original: Any = getattr(registration, "_find_spec", None)
        if original:
            patches.set(registration, "_find_spec", find_spec)

    def forget() -> None:
        for name in _MODULES:
            if getattr(getattr(sys.modules.get(name), "__spec__", None), "loader", None) is finder:
                del sys.modules[name]

    patches.add_finder(finder := _Finder())
    patches.on_undo(forget)
    patches.when_imported("ale_py.roms", serve_games)
    patches.when_imported("ale_py.env", serve_gym_env)
    patches.when_imported("gymnasium.envs.registration", serve_baselines)


def _helpers() -> ModuleType:
    return importlib.import_module("rl_migrate.compat.runtime.atari_emulators")
