"""Reads a pickle through an allow-list, and rebuilds the library's data instead of running its old code.

Torch's restricted unpickler will not do: it reads only protocol 2, and cannot exchange one object for another.
"""

from __future__ import annotations

import _compat_pickle
import collections
import importlib
import io
import math
import pickle
import pkgutil
import types
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import IO, Any, ClassVar

import numpy as np
import torch
from torch._weights_only_unpickler import _get_allowed_globals

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import sb3
from rl_migrate.compat.installed import has_version, require_version
from rl_migrate.compat.runtime.checkpoints import by_pickled_name, checkpoint_types, other_loader
from rl_migrate.compat.runtime.pickles import saved_spaces
from rl_migrate.compat.stored.devices import is_absent
from rl_migrate.compat.stored.functions import Functions
from rl_migrate.compat.stored.reading import Reading

_LEGACY_MAGIC = pickle.dumps(torch.serialization.MAGIC_NUMBER, protocol=2)[2:-1]
_ZIP_MAGIC = b"PK\x03\x04"
_SPACES = "made gym's spaces gymnasium's"
_POLICY = {"data", "state_dict"}
_OTHER_LOADERS = {
    "tar": "it is a tar archive",
    "TorchScript": "it is a TorchScript program, not data; read it with torch.jit.load",
}


class Record:
    build: ClassVar[Callable[[Any], Any]]
    places: list[int]
    """Where the unpickler remembers it."""

    def __new__(cls, *arguments: Any) -> Record:
        record = super().__new__(cls)
        record.places = []
        return record

    @classmethod
    def finish(cls, state: Any) -> Any:
        has_slots = isinstance(state, tuple) and len(state) == 2 and isinstance(state[1], dict)
        return cls.build({**(state[0] or {}), **state[1]} if has_slots else state)


def is_torch_file(start: bytes) -> bool:
    return start.startswith(_ZIP_MAGIC) or _LEGACY_MAGIC in start[:32]


def unpickle(file: IO[bytes] | Path, reading: Reading, *, mapped: bool = False) -> Any:
    """Of `torch.save` or of `pickle`. With `mapped`, tensors stay in the file where its format allows."""
    if isinstance(file, Path):
        with file.open("rb") as opened:
            if not (mapped and opened.read(4) == _ZIP_MAGIC):
                return unpickle(opened, reading)
        return _torch_load(file, reading, mmap=True)
    file.seek(0)
    start = file.read(32)
    file.seek(0)
    return _torch_load(file, reading) if is_torch_file(start) else _Unpickler(file, reading).load()


def pickler(reading: Reading) -> Any:
    """The module that can write what was read."""
    return importlib.import_module("cloudpickle") if reading.has_functions else pickle


def dump(loaded: Any, file: IO[bytes], reading: Reading, *, with_torch: bool) -> None:
    try:
        torch.save(loaded, file, pickler(reading)) if with_torch else pickler(reading).dump(loaded, file)
    except RuntimeError as error:  # How torch reports a failed write.
        raise error.__context__ if isinstance(error.__context__, OSError) else error from None


def _torch_load(file: IO[bytes] | Path, reading: Reading, mmap: bool = False) -> Any:
    class Unpickler(_Unpickler):
        def __init__(self, file: IO[bytes], **options: Any) -> None:
            super().__init__(file, reading, **options)

    def place(storage: Any, location: str) -> Any:
        if is_absent(location):
            reading.caution("its tensors were on a GPU, and are now on the CPU")
            return storage
        return None

    if kind := other_loader(file):
        raise reading.error(_OTHER_LOADERS[kind])
    module = types.ModuleType("restricted_pickle")
    vars(module).update(Unpickler=Unpickler, load=lambda file, **options: Unpickler(file, **options).load())
    location = place if reading.map_location is None else reading.map_location
    loaded = torch.load(file, location, pickle_module=module, weights_only=False, mmap=mmap)
    if reading.has_agent and _SPACES in reading.changes and isinstance(loaded, dict) and {*loaded} == _POLICY:
        _part("agents").upgrade_policy(loaded, reading)
    return loaded


class _Memo(dict[int, Any]):
    def __setitem__(self, key: int, value: Any) -> None:
        if isinstance(value, Record):
            value.places.append(key)
        super().__setitem__(key, value)


class _Unpickler(pickle._Unpickler):
    """The one written in Python, whose steps can be replaced."""

    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)
    stack: list[Any]

    def __init__(self, file: IO[bytes], reading: Reading, **options: Any) -> None:
        super().__init__(file, **options)
        self.memo = _Memo()
        self._file, self._reading, self._functions = file, reading, Functions(reading)
        self._allowed = _allowed() | by_pickled_name((*torch.serialization.get_safe_globals(), *reading.allow))
        self._allowed |= {"builtins.getattr": self._getattr, "torch.storage._load_from_bytes": self._storage}

    def find_class(self, module: str, name: str) -> Any:
        old_names = _compat_pickle.NAME_MAPPING  # Protocol 2 has Python 2's.
        module, name = old_names.get((module, name), (_compat_pickle.IMPORT_MAPPING.get(module, module), name))
        path = f"{module}.{name}"
        is_library = module.partition(".")[0] in catalogue.PACKAGES
        if is_library:
            require_version("torchrl", "0.15", feature=f"Reading {self._reading.name}")
        if found := self._stand_in(module, name, is_library):
            return found
        if module.startswith("gym.spaces."):
            require_version("gymnasium", "0.29", feature=f"Reading {self._reading.name}")
            self._reading.changed(_SPACES)
        if path in self._allowed:
            return self._allowed[path]
        if not self._reading.trust:
            raise self._reading.refusal(path)
        if is_library and not name.startswith(("_", "Memory")):
            self._reading.caution(f"a whole {name} is loaded as it was saved, and may fail in use; save state dicts")
        change = catalogue.name_change(path) if is_library else None
        try:
            if change and change.successors:
                return pkgutil.resolve_name(change.successors[-1].path)
            return super().find_class(module, name)
        except (ImportError, AttributeError) as error:
            raise self._reading.error(f"it needs {path}, which cannot be imported here ({error})") from error

    def _stand_in(self, module: str, name: str, is_library: bool) -> Any:
        path = f"{module}.{name}"
        if is_library:
            return _part("records").stand_in(path, self._reading)
        if sb3.is_own(path):
            self._reading.has_agent = True
            return _part("agents").stored_class(path, self._reading)
        if path == "joblib.numpy_pickle.NumpyArrayWrapper":
            return type(name, (Record,), {"build": staticmethod(self._joblib_array)})
        return self._functions.maker(module, name)

    def _joblib_array(self, state: dict[str, Any]) -> Any:
        """joblib writes an array's numbers into the file behind its description."""
        file, dtype = self._file, state["dtype"]
        if dtype.hasobject:
            return _Unpickler(file, self._reading).load()
        if state.get("numpy_array_alignment_bytes") is not None:
            file.read(ord(file.read(1)))
        numbers = np.frombuffer(bytearray(file.read(math.prod(state["shape"]) * dtype.itemsize)), dtype)
        return numbers.reshape(state["shape"], order=state["order"]).view(state["subclass"])

    def _getattr(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Record):  # A spec holds a method of its own, which the new one makes again.
            return None
        if name == "_generator_ctor":  # Of gym 0.22 to 0.25. The owner is numpy's maker already.
            return owner
        if not self._reading.trust and name != "_dummy_schedule":  # A saved policy's, which returns 0.
            raise self._reading.refusal(f"builtins.getattr (of {name})")
        return getattr(owner, name)

    def _storage(self, data: bytes) -> Any:
        return unpickle(io.BytesIO(data), self._reading)

    def _build(self) -> None:
        target = self.stack[-2]
        if isinstance(target, Record):
            built = self.stack[-1] = target.finish(self.stack.pop())
            self.memo.update(dict.fromkeys(target.places, built))
        elif isinstance(target, type | types.FunctionType | types.MethodType) and not self._reading.trust:
            raise self._reading.refusal(f"a change to {target.__qualname__}")
        elif isinstance(target, types.ModuleType):
            raise self._reading.error(f"it changes the module {target.__name__}")
        else:
            pickle._Unpickler.dispatch[pickle.BUILD[0]](self)  # type: ignore[arg-type]
            if any(sb3.is_own(each.__module__) for each in type(target).__mro__):
                _part("agents").complete(target, self._reading)

    dispatch[pickle.BUILD[0]] = _build


def _part(name: str) -> Any:
    """These import libraries that other files do not need."""
    return importlib.import_module(f"rl_migrate.compat.stored.{name}")


@cache
def _allowed() -> dict[str, Any]:
    alias = collections.OrderedDict, "typing.OrderedDict"  # The first VecNorm called it.
    has_spaces = has_version("gymnasium", "0.29")
    spaces = saved_spaces(importlib.import_module("gymnasium.spaces"), ("gym", "gymnasium")) if has_spaces else ()
    return {**_get_allowed_globals(), **by_pickled_name((*checkpoint_types(), *spaces, alias))}
