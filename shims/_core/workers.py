"""Carries the shims into spawned workers. Forked ones inherit them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from types import ModuleType
from typing import Any

from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.patches import Patches


class _Call:
    """Is made where it is unpickled."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self._reduced


def reach_workers(patches: Patches, activate: Callable[[legacy.Scope], object]) -> None:
    def extend(spawn: ModuleType) -> None:
        original = spawn.get_preparation_data

        @wraps(original)
        def get_preparation_data(*arguments: Any, **keywords: Any) -> dict[str, Any]:
            # A worker unpickles this before it imports the main module, wherever in it `install` was called.
            path = _Call(spawn.prepare, {"sys_path": list(sys.path)})
            calls = [_Call(activate, scope) for scope in reversed(legacy.scopes)]
            return {**original(*arguments, **keywords), "rl_migrate": [path, *calls]}

        patches.set(spawn, "get_preparation_data", get_preparation_data)

    for name in ("multiprocessing.spawn", "joblib.externals.loky.backend.spawn", "loky.backend.spawn"):
        patches.when_imported(name, extend)
