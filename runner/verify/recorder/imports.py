"""Acts on a module once the script has imported it, and spares the large libraries' imports the cost of tracing."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Importing these runs none of the script's code.
_UNTRACED = ("matplotlib", "numpy", "pandas", "scipy", "sympy", "tensordict", "torch", "torch._dynamo", "torchrl")


def found_by_others(searching: set[str], name: str, path: Any, target: Any) -> Any:
    """The spec that the import would get. The asking finder is asked too, and must pass on what is in `searching`."""
    searching.add(name)
    try:
        found = (finder.find_spec(name, path, target) for finder in list(sys.meta_path) if hasattr(finder, "find_spec"))
        return next(filter(None, found), None)
    finally:
        searching.discard(name)


class Watcher:
    def __init__(self, hooks: dict[str, Callable[[Any], None]]) -> None:
        self._hooks = hooks
        self._searching: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name in self._searching or (name not in self._hooks and name not in _UNTRACED):
            return None
        spec = found_by_others(self._searching, name, path, target)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader, self._hooks.get(name))
        return spec


class _Loader:
    """Stands in for a loader until the module is executed."""

    def __init__(self, loader: Any, hook: Callable[[Any], None] | None) -> None:
        self._loader, self._hook = loader, hook

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_loader"), name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        name, tracer = module.__name__, sys.gettrace()
        if name in _UNTRACED:
            sys.settrace(None)
        try:
            self._loader.exec_module(module)
        finally:
            sys.settrace(tracer)
        if self._hook and not places.is_in_tree(getattr(module, "__file__", None) or "<>", name):
            self._hook(sys.modules.get(name, module))
