"""Loading the checkpoints that torch 2.6 and later refuse, without giving up torch's restricted unpickler."""

import argparse
import collections
import pathlib
import sys
import types
from typing import Any

import torch


def load_checkpoint(f: Any, map_location: Any = None, *, allow: Any = (), **options: Any) -> Any:
    """`torch.load(..., weights_only=True)` that also reads what scripts commonly save.

    `allow` adds classes and functions of your own, which the file may then call with
    any arguments. The list keeps a file from running code of its choice; it is no sandbox.
    """
    # torch fills only plain dicts and lists, so those stand in for a while.
    real: Any = {}

    def stand_in(plain: Any, container: Any) -> Any:
        real[id(plain)] = plain, container
        return plain

    def defaultdict(*args: Any) -> Any:
        return stand_in({}, collections.defaultdict(*args))

    def deque(*args: Any) -> Any:
        return stand_in([], collections.deque(*args))

    wanted = {*checkpoint_types(), *allow, (defaultdict, "collections.defaultdict"), (deque, "collections.deque")}
    # On leaving, torch forgets all that it was given, even what was allowed before.
    with torch.serialization.safe_globals(list(wanted - set(torch.serialization.get_safe_globals()))):
        loaded = torch.load(f, map_location, weights_only=True, **options)
    return _without_stand_ins(loaded, real, {}) if real else loaded


def checkpoint_types() -> Any:
    """What a checkpoint may hold beyond torch's own list."""
    found: Any = [argparse.Namespace, types.SimpleNamespace, pathlib.PosixPath, pathlib.WindowsPath]
    found += [bool, bytes, dict, float, frozenset, int, list, range, slice, str, tuple]
    # Pickle's protocol 2, which torch writes, has Python 2's names.
    found += [(int, "builtins.long"), (str, "builtins.unicode"), (range, "builtins.xrange")]
    found += [cls for cls in vars(torch.nn).values() if getattr(cls, "__module__", "").startswith("torch.nn.modules")]
    if numpy := sys.modules.get("numpy"):  # torch has imported it, if it is installed.
        found += [numpy.ndarray, numpy.dtype, *(type(numpy.dtype(code)) for code in numpy.typecodes["All"])]
        for builder in (numpy.float64().__reduce__()[0], numpy.empty(0).__reduce__()[0]):
            found += [(builder, f"numpy.{core}.multiarray.{builder.__name__}") for core in ("core", "_core")]
    return found


def _without_stand_ins(value: Any, real: Any, seen: Any) -> Any:
    if id(value) in seen:
        return seen[id(value)][1]
    result = real.get(id(value), (value, value))[1]
    if isinstance(value, tuple):
        items = [_without_stand_ins(item, real, seen) for item in value]
        if list(map(id, items)) != list(map(id, value)):
            result = tuple.__new__(type(value), items)
    seen[id(value)] = value, result
    if isinstance(value, dict):
        for key, item in list(value.items()):
            result[key] = _without_stand_ins(item, real, seen)
    elif isinstance(value, list):
        items = [_without_stand_ins(item, real, seen) for item in value]
        value.clear()
        result.extend(items)
    if isinstance(getattr(value, "__dict__", None), dict) and not isinstance(value, types.FunctionType):
        _without_stand_ins(vars(value), real, seen)
    return result
