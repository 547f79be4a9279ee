"""Lets numpy and torch answer legacy code. Looking up a name that exists costs nothing more."""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, wraps
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from rl_migrate.compat.catalogue import numeric
from rl_migrate.compat.catalogue.numeric import DroppedKeyword
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._core.source import is_installed
from rl_migrate.shims._numeric import names
from rl_migrate.shims._numeric.loading import old_load

_PACKAGES = ("numpy", "torch")


def install(patches: Patches) -> None:
    for package in _PACKAGES:
        patches.when_imported(package, partial(_watch_owners, patches))
    patches.when_imported("torch", partial(_patch_torch, patches))
    patches.add_finder(_GoneFinder(patches))


def _watch_owners(patches: Patches, package: ModuleType) -> None:
    paths = (*numeric.dropped_names(package.__name__), *numeric.dropped_modules(package.__name__))
    for owner in {path.rpartition(".")[0] for path in paths}:
        patches.when_imported(owner, partial(_answer_for_missing, patches))


def _answer_for_missing(patches: Patches, module: ModuleType) -> None:
    if isinstance(module.__loader__, _GoneFinder):
        return
    today = vars(module).get("__getattr__")

    def __getattr__(name: str) -> Any:
        frame, code = legacy.asker(sys._getframe(1))
        if code is not None and not name.startswith("__"):
            with suppress(KeyError):
                return names.old_value(f"{module.__name__}.{name}", frame)
        if today is None:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return today(name)

    patches.set(module, "__getattr__", __getattr__)


def _patch_torch(patches: Patches, torch: Any) -> None:
    today = torch.load

    @wraps(today)
    def load(*arguments: Any, **keywords: Any) -> Any:
        frame = sys._getframe(1)
        code = legacy.legacy_of(frame)
        if code is None or code.source("torch").before("2.6") == "no":
            return today(*arguments, **keywords)
        return old_load(frame, today, arguments, keywords)

    patches.set(torch, "load", load)
    patches.set(torch.serialization, "load", load)
    for owner, prefix in ((torch, "torch"), (torch.Tensor, "torch.Tensor")):
        calls = (row.name for row in numeric.dropped_names("torch").values() if row.call)
        for name in {*names.LINEAR_ALGEBRA, *(name for name in calls if names.dropped(f"{prefix}.{name}"))}:
            if name in vars(owner):  # It is still there, and raises.
                patches.set(owner, name, _in_place_of(vars(owner)[name], f"{prefix}.{name}"))
    for row in numeric.dropped_keywords("torch"):
        if is_installed("torch", str(row.dropped)):
            for cls in {pkgutil.resolve_name(each) for each in row.callees}:
                if "__init__" in vars(cls):
                    patches.set(cls, "__init__", _dropping(vars(cls)["__init__"], row))


def _in_place_of(today: Callable[..., Any], path: str) -> Callable[..., Any]:
    @wraps(today)
    def function(*arguments: Any, **keywords: Any) -> Any:
        frame, chosen = sys._getframe(1), today
        if legacy.legacy_of(frame):
            with suppress(KeyError):
                chosen = names.old_value(path, frame)
        return chosen(*arguments, **keywords)

    return function


def _dropping(today: Callable[..., None], row: DroppedKeyword) -> Callable[..., None]:
    @wraps(today)
    def __init__(self: object, *arguments: Any, **keywords: Any) -> None:
        frame, code = legacy.asker(sys._getframe(1))
        by_position = row.position is not None and len(arguments) == row.position + 1
        if code and (by_position or row.old in keywords):
            value, arguments = (arguments[-1], arguments[:-1]) if by_position else (keywords.pop(row.old), arguments)
            lost = f" {row.lost}" if value and row.lost else ""
            notices.warn(frame, "torch-keywords", f"{row.old}= went in torch {row.dropped}.{lost}")
        today(self, *arguments, **keywords)

    return __init__


class _GoneFinder:
    def __init__(self, patches: Patches) -> None:
        self._patches = patches

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if package not in _PACKAGES or name not in numeric.dropped_modules(package):
            return None
        if legacy.asker(sys._getframe(1))[1] is None:
            return None
        if not names.is_served(name):
            raise ModuleNotFoundError(names.advice_on(numeric.dropped_modules(package)[name]), name=name)
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        parent, _, own = module.__name__.rpartition(".")

        def remove() -> None:
            sys.modules.pop(module.__name__, None)
            getattr(sys.modules.get(parent), "__dict__", {}).pop(own, None)

        names.furnish(module)
        self._patches.on_undo(remove)
