"""Loading the checkpoints that torch 2.6 and later refuse, without giving up torch's restricted unpickler."""

from __future__ import annotations

import argparse
import collections
import importlib
import pathlib
import types
from collections.abc import Callable, Iterable
from typing import Any

from rl_migrate.compat.installed import require_version

__all__ = ["load_checkpoint"]

_Allowed = Callable[..., Any] | tuple[Callable[..., Any], str]

_PLAIN = (argparse.Namespace, types.SimpleNamespace, pathlib.PosixPath, pathlib.WindowsPath)
_BUILTINS = (bool, bytes, dict, float, frozenset, int, list, range, slice, str, tuple)


def load_checkpoint(f: Any, map_location: Any = None, *, allow: Iterable[Any] = (), **options: Any) -> Any:
    """`torch.load(..., weights_only=True)` that also reads what training scripts commonly save.

    That is numpy arrays and scalars (saved by numpy 1 or 2), `Namespace`, paths, `defaultdict`, `deque`, and the layers
    of `torch.nn`. `allow` adds classes and functions of your own, which the file may then call with any arguments.
    For anything else, torch raises `pickle.UnpicklingError` and names it. The allow-list keeps a file from running
    code of its choice; it is not a sandbox. It needs torch 2.6, before which `torch.load` itself reads these files.
    """
    require_version("torch", "2.6", feature="load_checkpoint")
    torch = importlib.import_module("torch")
    stand_ins = _StandIns()
    wanted = {*allow_list(), *stand_ins.allowed(), *allow}
    # On leaving, torch forgets all that it was given, even what the program had allowed before.
    with torch.serialization.safe_globals(list(wanted - set(torch.serialization.get_safe_globals()))):
        return stand_ins.restored(torch.load(f, map_location, weights_only=True, **options))


def allow_list() -> list[_Allowed]:
    """What a checkpoint may hold beyond torch's own list. Internal."""
    members = vars(importlib.import_module("torch.nn")).values()
    layers = [each for each in members if getattr(each, "__module__", "").startswith("torch.nn.modules")]
    return [*_PLAIN, *_builtins(), *_numpy(), *layers]


def _builtins() -> list[_Allowed]:
    # Pickle's protocol 2, which torch writes, has Python 2's names.
    return [*_BUILTINS, (int, "builtins.long"), (str, "builtins.unicode"), (range, "builtins.xrange")]


def _numpy() -> list[_Allowed]:
    try:
        numpy = importlib.import_module("numpy")
    except ImportError:
        return []
    builders = [numpy.float64().__reduce__()[0], numpy.empty(0).__reduce__()[0]]
    return [
        numpy.ndarray,
        numpy.dtype,
        *(type(numpy.dtype(code)) for code in numpy.typecodes["All"]),
        *((each, f"numpy.{core}.multiarray.{each.__name__}") for each in builders for core in ("core", "_core")),
    ]


class _StandIns:
    """Torch's unpickler fills only plain dicts and lists. These take the items, and are exchanged afterwards."""

    def __init__(self) -> None:
        self._real: dict[int, tuple[Any, Any]] = {}
        """By the stand-in's id: the stand-in, which keeps the id taken, and the container that it stands for."""

    def allowed(self) -> list[_Allowed]:
        def defaultdict(*arguments: Any) -> Any:
            return self._note({}, collections.defaultdict(*arguments))

        def deque(*arguments: Any) -> Any:
            return self._note([], collections.deque(*arguments))

        return [(defaultdict, "collections.defaultdict"), (deque, "collections.deque")]

    def restored(self, loaded: Any) -> Any:
        return self._exchanged(loaded, {}) if self._real else loaded

    def _note(self, stand_in: Any, real: Any) -> Any:
        self._real[id(stand_in)] = stand_in, real
        return stand_in

    def _exchanged(self, value: Any, seen: dict[int, tuple[Any, Any]]) -> Any:
        if id(value) in seen:
            return seen[id(value)][1]
        result = self._real.get(id(value), (value, value))[1]
        if isinstance(value, tuple):
            items = [self._exchanged(each, seen) for each in value]
            if any(new is not old for new, old in zip(items, value, strict=True)):
                result = tuple.__new__(type(value), items)
        seen[id(value)] = value, result
        if isinstance(value, dict):
            for key, item in list(value.items()):
                result[key] = self._exchanged(item, seen)
        elif isinstance(value, list):
            items = [self._exchanged(each, seen) for each in value]
            value.clear()
            result.extend(items)
        if isinstance(getattr(value, "__dict__", None), dict) and not isinstance(value, types.FunctionType):
            self._exchanged(vars(value), seen)
        return result
