"""Copies that share their blocks with the original until one of the two is written."""

from __future__ import annotations

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

_FICLONE = 0x40049409


def clone(file: Path, copy: Path) -> bool:
    """False where the file system cannot, or the two are on different ones."""
    if sys.platform == "darwin":
        return bool(ctypes.CDLL(None).clonefile(bytes(file), bytes(copy), 0) == 0)
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), file.open("rb") as source, copy.open("xb") as target:
            fcntl.ioctl(target, _FICLONE, source.fileno())
            return True
    return False
