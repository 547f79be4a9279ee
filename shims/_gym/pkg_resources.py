"""The few functions of `pkg_resources` that old env packages call. setuptools no longer has that module."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.patches import Patches


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name != "pkg_resources":
            return None
        module = str(legacy.asker(sys._getframe(1))[0].f_globals.get("__name__"))
        is_asked = any(scope.package_of(module) for scope in legacy.scopes)
        return ModuleSpec(name, self) if is_asked else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        from importlib import metadata  # Slow to import.

        from packaging.version import parse

        vars(module).update(
            parse_version=parse,
            resource_filename=_resource_filename,
            get_distribution=metadata.distribution,
            DistributionNotFound=metadata.PackageNotFoundError,
        )


def _resource_filename(module: str, name: str) -> str:
    return str(Path(str(importlib.import_module(module).__file__)).parent / name)


def install(patches: Patches) -> None:
    patches.add_finder(finder := _Finder())

    def remove() -> None:
        if getattr(sys.modules.get("pkg_resources"), "__loader__", None) is finder:
            del sys.modules["pkg_resources"]

    patches.on_undo(remove)
