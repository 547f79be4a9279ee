"""Files of records. Nothing is buffered for writing, since a process may end by being killed."""

from __future__ import annotations

import marshal
import os
from zlib import compress, decompress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MARSHAL_VERSION = 2
_FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
_HEADER, _CHUNK, _WORTH_COMPRESSING = 5, 1 << 15, 1 << 14
_MOST_OPEN = 48
_open: dict[str, int] = {}


def append(file: str, data: bytes, is_often: bool = False) -> None:
    descriptor = _open.get(file)
    if descriptor is None:
        descriptor = os.open(file, _FLAGS, 0o600)
        if is_often and len(_open) < _MOST_OPEN:
            _open[file] = descriptor
    try:
        written = os.write(descriptor, data)
        while written < len(data):
            written += os.write(descriptor, data[written:])
    finally:
        if _open.get(file) != descriptor:
            os.close(descriptor)


def forget_open_files() -> None:
    """After a fork, when the child may close them and use their numbers again."""
    _open.clear()


def write(file: str, record: Any, compresses: bool = False) -> int:
    """Gives the number of bytes."""
    data = marshal.dumps(record, _MARSHAL_VERSION)
    compresses = compresses and len(data) > _WORTH_COMPRESSING
    data = compress(data, 1) if compresses else data
    append(file, len(data).to_bytes(4, "little") + bytes([compresses]) + data, is_often=True)
    return len(data)


class Reader:
    """It holds no file open."""

    def __init__(self, file: str) -> None:
        self._file, self._offset, self._chunk, self._used = file, 0, b"", 0
        self._is_at_end = False

    def read(self) -> Any:
        """None at the end, or at a record whose process was killed as it wrote."""
        header = self._take(_HEADER)
        data = header and self._take(int.from_bytes(header[:4], "little"))
        return marshal.loads(decompress(data) if header[4] else data) if data else None

    def _take(self, size: int) -> bytes:
        if self._used + size > len(self._chunk) and not self._is_at_end:
            self._offset, self._used, self._chunk = self._offset + self._used, 0, b""
            if os.path.exists(self._file):
                with open(self._file, "rb", buffering=0) as stream:
                    stream.seek(self._offset)
                    self._chunk = stream.read(max(size, _CHUNK))
            self._is_at_end = size > len(self._chunk)
        if self._is_at_end:
            return b""
        self._used += size
        return self._chunk[self._used - size : self._used]
