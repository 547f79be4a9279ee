"""A tensor over a file of raw numbers, which writing to the tensor does not change."""

from __future__ import annotations

import math
import mmap
import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from rl_migrate.compat.stored.reading import Reading

_SMALL, _HUGE = 2**14, 2**30
_MAP_NORESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000)


def map_tensor(file: Path, shape: Sequence[int], dtype: torch.dtype | str, reading: Reading) -> torch.Tensor:
    known = getattr(torch, dtype.removeprefix("torch."), None) if isinstance(dtype, str) else dtype
    if not isinstance(known, torch.dtype):
        raise reading.error(f"its type, {dtype!r}, is none of torch's", file)
    size = math.prod(shape) * known.itemsize
    if size == 0:
        return torch.empty(tuple(shape), dtype=known)
    if not file.is_file():
        raise reading.error("this file is missing from the folder", file)
    if (found := file.stat().st_size) < size:
        raise reading.error(f"it is cut off: {found:,} bytes of {size:,}", file)
    return _bytes_of(file, size).view(known).view(tuple(shape))


def _bytes_of(file: Path, size: int) -> torch.Tensor:
    if sys.platform == "linux" and size >= _HUGE:
        # Linux refuses a private mapping larger than memory, unless it is told to set no memory aside for it.
        with file.open("rb") as opened:
            mapped = mmap.mmap(opened.fileno(), size, flags=mmap.MAP_PRIVATE | _MAP_NORESERVE)
        return torch.frombuffer(mapped, dtype=torch.uint8)
    tensor = torch.from_file(str(file), shared=False, size=size, dtype=torch.uint8)
    return tensor.clone() if size <= _SMALL else tensor  # A process may have only so many mappings.
