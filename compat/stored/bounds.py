"""CartPole's speeds had the largest float as their bound, and a model loads only for an env with its own space."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from rl_migrate.compat.catalogue import sb3
from rl_migrate.compat.stored.reading import Reading


def for_today(space: Any, reading: Reading, *, is_temporary: bool) -> Any:
    """A file that stays gets the bounds of today's env. A program may have either, so its copy takes both."""
    high = np.array(sb3.change("saved")["finite_bounds"])
    if not (type(space) is Box and space.shape == high.shape and np.allclose([-space.low, space.high], high)):
        return space
    reading.changed("gave CartPole's speeds the infinite bounds that they have today")
    today = Box(_opened(space.low), _opened(space.high), dtype=space.low.dtype.type)
    return _Saved(today) if is_temporary else today


def _opened(bound: Any) -> Any:
    return np.where(np.abs(bound) >= np.finfo(np.float32).max, np.copysign(np.inf, bound), bound).astype(bound.dtype)


class _Saved:
    def __init__(self, space: Box) -> None:
        self._space = space

    def __reduce__(self) -> Any:
        return EitherBox, (self._space.low, self._space.high, self._space.shape, self._space.dtype)


class EitherBox(Box):
    """It takes the bounds of the env that it is checked against, and is saved as a plain Box with those."""

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, Box) and self.shape == other.shape:
            ours, theirs = (_opened(np.array([each.low, each.high])) for each in (self, other))
            if np.allclose(ours, theirs):
                vars(self).update({**vars(other), "_np_random": self._np_random})
        return super().__eq__(other)

    def __reduce__(self) -> Any:
        return Box, (self.low, self.high, self.shape, self.dtype)
