"""Changes to the running process, each of which can be taken back."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_ABSENT = object()

Hook = Callable[[ModuleType], None]


class Patches:
    def __init__(self) -> None:
        self._undoing: list[Callable[[], object]] = []
        self._watcher: _Watcher | None = None

    def on_undo(self, action: Callable[[], object]) -> None:
        self._undoing.append(action)

    def undo(self) -> None:
        while self._undoing:
            self._undoing.pop()()
        self._watcher = None

    def set(self, owner: Any, name: str, value: object) -> None:
        """Set an attribute of a module or class."""
        before = vars(owner).get(name, _ABSENT)

        def restore() -> None:
            if vars(owner).get(name) is not value:  # Someone else's patch lies on top, and is theirs to remove.
                return
            if before is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, before)

        setattr(owner, name, value)
        self.on_undo(restore)

    def add_finder(self, finder: Any, *, first: bool = False) -> None:
        """A finder that is not first is asked only for what does not exist."""
        sys.meta_path.insert(0 if first else len(sys.meta_path), finder)

        def remove() -> None:
            with suppress(ValueError):
                sys.meta_path.remove(finder)

        self.on_undo(remove)

    def when_imported(self, name: str, hook: Hook, *, submodules: bool = False) -> None:
        """Call `hook` with the module once it has been executed: now, or whenever the program imports it."""
        if self._watcher is None:
            self._watcher = _Watcher()
            self.add_finder(self._watcher, first=True)
            self.on_undo(self._watcher.hooks.clear)
        self._watcher.hooks.setdefault(f"{name}.*" if submodules else name, []).append(hook)
        for loaded in [
            each for each in list(sys.modules) if each == name or (submodules and each.startswith(f"{name}."))
        ]:
            if isinstance(module := sys.modules.get(loaded), ModuleType):
                hook(module)


class _Watcher:
    def __init__(self) -> None:
        self.hooks: dict[str, list[Hook]] = {}
        self._searching: set[str] = set()

    def hooks_for(self, name: str) -> list[Hook]:
        return [*self.hooks.get(name, ()), *self.hooks.get(f"{name.partition('.')[0]}.*", ())]

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name in self._searching or not self.hooks_for(name):
            return None
        self._searching.add(name)
        try:
            found = (each.find_spec(name, path, target) for each in list(sys.meta_path) if hasattr(each, "find_spec"))
            spec = next(filter(None, found), None)
        finally:
            self._searching.discard(name)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Notifier(spec.loader, self)  # type: ignore[assignment]
        return spec


class _Notifier:
    """Stands in for a loader until the module is executed, and leaves no trace in it."""

    def __init__(self, loader: Any, watcher: _Watcher) -> None:
        self._loader, self._watcher = loader, watcher

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_loader"), name)

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        module.__loader__ = self._loader
        if module.__spec__ is not None:
            module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        for hook in self._watcher.hooks_for(name):
            hook(sys.modules.get(name, module))
