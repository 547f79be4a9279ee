"""Reads a pickle through an allow-list, and rebuilds the library's data instead of running its old code.

Torch's restricted unpickler will not do: it reads only protocol 2, and cannot exchange one object for another.
"""

from __future__ import annotations

import _compat_pickle
import collections
import io
import pickle
import pkgutil
import types
from functools import cache
from pathlib import Path
from typing import IO, Any, ClassVar

import torch
from torch._weights_only_unpickler import _get_allowed_globals

from rl_migrate.compat import catalogue
from rl_migrate.compat.runtime.checkpoints import by_pickled_name, checkpoint_types, other_loader
from rl_migrate.compat.stored.devices import is_absent
from rl_migrate.compat.stored.reading import Reading
from rl_migrate.compat.stored.records import Record, stand_in

_LEGACY_MAGIC = pickle.dumps(torch.serialization.MAGIC_NUMBER, protocol=2)[2:-1]
_ZIP_MAGIC = b"PK\x03\x04"
_OTHER_LOADERS = {
    "tar": "it is a tar archive",
    "TorchScript": "it is a TorchScript program, not data; read it with torch.jit.load",
}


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
    return torch.load(file, location, pickle_module=module, weights_only=False, mmap=mmap)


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
        self._reading = reading
        self._allowed = _allowed() | by_pickled_name((*torch.serialization.get_safe_globals(), *reading.allow))
        self._allowed |= {"builtins.getattr": self._getattr, "torch.storage._load_from_bytes": self._storage}

    def find_class(self, module: str, name: str) -> Any:
        old_names = _compat_pickle.NAME_MAPPING  # Protocol 2 has Python 2's.
        module, name = old_names.get((module, name), (_compat_pickle.IMPORT_MAPPING.get(module, module), name))
        path = f"{module}.{name}"
        is_library = module.partition(".")[0] in catalogue.PACKAGES
        if is_library and (found := stand_in(path, self._reading)):
            return found
        if path in self._allowed:
            return self._allowed[path]
        if not self._reading.trust:
            raise self._refusal(path)
        if is_library and not name.startswith(("_", "Memory")):
            self._reading.caution(f"a whole {name} is loaded as it was saved, and may fail in use; save state dicts")
        change = catalogue.name_change(path) if is_library else None
        try:
            if change and change.successors:
                return pkgutil.resolve_name(change.successors[-1].path)
            return super().find_class(module, name)
        except (ImportError, AttributeError) as error:
            raise self._reading.error(f"it needs {path}, which cannot be imported here ({error})") from error

    def _refusal(self, path: str) -> Exception:
        return self._reading.error(
            f"it holds {path}, which is not on the allow-list. Loading it can run any code: if you trust the file, "
            "pass --trust (in Python, trust=True, or allow=[the class])"
        )

    def _getattr(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Record):  # A spec holds a method of its own, which the new one makes again.
            return None
        if not self._reading.trust:
            raise self._refusal(f"builtins.getattr (of {name})")
        return getattr(owner, name)

    def _storage(self, data: bytes) -> Any:
        return unpickle(io.BytesIO(data), self._reading)

    def _build(self) -> None:
        target = self.stack[-2]
        if isinstance(target, Record):
            built = self.stack[-1] = target.finish(self.stack.pop())
            self.memo.update(dict.fromkeys(target.places, built))
        elif isinstance(target, type | types.FunctionType | types.MethodType) and not self._reading.trust:
            raise self._refusal(f"a change to {target.__qualname__}")
        else:
            pickle._Unpickler.dispatch[pickle.BUILD[0]](self)  # type: ignore[arg-type]

    dispatch[pickle.BUILD[0]] = _build


@cache
def _allowed() -> dict[str, Any]:
    alias = collections.OrderedDict, "typing.OrderedDict"  # The first VecNorm called it.
    return {**_get_allowed_globals(), **by_pickled_name((*checkpoint_types(), alias))}
