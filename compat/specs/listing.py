"""A finite set of values that is counted first, and built only when asked for."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch


class NotEnumerableError(ValueError, NotImplementedError):
    """The values of a spec cannot be listed, or are too many. TorchRL raises `NotImplementedError`."""


class InfiniteError(NotEnumerableError):
    pass


@dataclass(frozen=True)
class Listing:
    count: int
    width: int
    """The number of elements in one value."""
    at: Callable[[torch.Tensor], Any]
    """The values at these positions, along a new first dimension."""


def product(parts: Sequence[Listing], join: Callable[[list[Any], int], Any]) -> Listing:
    """Every combination; the last part varies fastest. `join` gets the parts' values and their number."""

    def at(positions: torch.Tensor) -> Any:
        values, rest = [], positions
        for part in reversed(parts):
            base = max(part.count, 1)
            values.append(part.at(rest % base))
            rest = torch.div(rest, base, rounding_mode="floor")
        return join(values[::-1], len(positions))

    # Powers, as a million multiplications of a growing number take minutes.
    count = math.prod(base**times for base, times in Counter(part.count for part in parts).items())
    return Listing(count, sum(part.width for part in parts), at)


def batch(rows: Sequence[Listing], join: Callable[[list[Any], int], Any]) -> Listing:
    """Rows advance together, as in TorchRL. Where their counts differ they cannot, and every combination is taken."""
    if len({row.count for row in rows}) != 1:
        return product(rows, join)
    width = sum(row.width for row in rows)
    return Listing(rows[0].count, width, lambda positions: join([row.at(positions) for row in rows], len(positions)))


@lru_cache
def integers(first: int, last: int) -> Listing:
    return Listing(max(last - first + 1, 0), 1, lambda positions: positions + first)


def allowed(mask: Sequence[bool]) -> Listing:
    """The indices at which `mask` is set."""
    return Listing(sum(mask), 1, lambda positions: torch.tensor(mask).nonzero()[positions, 0])
