"""The small tools of `gym.utils` that served `Monitor`."""

from __future__ import annotations

import atexit
import itertools
import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np


class Closer:
    """Closes at exit what has not been closed."""

    def __init__(self, atexit_register: bool = True) -> None:
        self.closeables: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()
        self._ids = itertools.count()
        if atexit_register:
            atexit.register(self.close)

    def generate_next_id(self) -> int:
        return next(self._ids)

    def register(self, closeable: Any) -> int:
        self.closeables[number := self.generate_next_id()] = closeable
        return number

    def unregister(self, id: int) -> None:
        self.closeables.pop(id, None)

    def close(self) -> None:
        for each in list(self.closeables.values()):
            each.close()


@contextmanager
def atomic_write(filepath: str, binary: bool = False, fsync: bool = False) -> Iterator[IO[Any]]:
    draft = Path(f"{filepath}~{os.getpid()}")
    try:
        with draft.open("wb" if binary else "w") as file:
            yield file
            if fsync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(filepath)
    finally:
        draft.unlink(missing_ok=True)


def json_encode_np(obj: Any) -> Any:
    return obj.tolist() if isinstance(obj, np.ndarray | np.generic) else obj
