"""Spaces from one library's form to the other's, and `gym.spaces.utils`."""

from __future__ import annotations

from collections import OrderedDict
from functools import singledispatch
from typing import Any

import numpy as np
from gymnasium import spaces

from rl_migrate.compat.runtime.spaces import old_flatdim, old_flatten, old_flatten_space, old_unflatten
from rl_migrate.shims.gym import _seeding, _spaces
from rl_migrate.shims.gym._release import series

_NAMES = ("Box", "Discrete", "MultiBinary", "MultiDiscrete", "Tuple", "Dict", "Text")
_OLD = {getattr(spaces, name): getattr(_spaces, name) for name in _NAMES}


def old_space(space: Any) -> Any:
    """A copy of one of gymnasium's spaces as gym's. Anything else passes through."""
    if type(space) not in _OLD:
        return space
    old = _recast(space, _OLD[type(space)], old_space, OrderedDict, int)
    if issubclass(type(old._np_random), np.random.RandomState):  # Rewritten code has seeded it as gym did.
        return old
    if series() < 22 or old._np_random is None:
        old._np_random = None
    elif series() < 26:
        old._np_random = _seeding.RandomNumberGenerator(old._np_random.bit_generator)
    return old


def new_space(space: Any) -> Any:
    kind = next((new for new, old in _OLD.items() if isinstance(space, old)), None)
    if kind is None:
        return space
    new = _recast(space, kind, new_space, dict, np.int64)
    if not isinstance(space._np_random, np.random.Generator):
        new._np_random = None
    return new


def _recast(space: Any, kind: Any, convert: Any, mapping: Any, number: Any) -> Any:
    """Without the constructor, whose checks differ between the libraries."""
    twin = object.__new__(kind)
    vars(twin).update(vars(space))
    if isinstance(space, spaces.Dict):
        twin.spaces = mapping((key, convert(part)) for key, part in space.spaces.items())
    elif isinstance(space, spaces.Tuple):
        twin.spaces = tuple(map(convert, space.spaces))
    elif isinstance(space, spaces.Discrete):
        twin.n, twin.start = number(space.n), number(space.start)
    elif isinstance(space, spaces.Box):
        twin.low_repr, twin.high_repr = _spaces._brief(space.low), _spaces._brief(space.high)
    return twin


# Programs register their own spaces with these.
@singledispatch
def flatdim(space: Any) -> int:
    return sum(map(flatdim, parts)) if (parts := _parts(space)) else old_flatdim(space, series() >= 20)


@singledispatch
def flatten(space: Any, x: Any) -> Any:
    if parts := _parts(space):
        values = [x[key] for key in space.spaces] if isinstance(space, spaces.Dict) else x
        return np.concatenate([flatten(part, value) for part, value in zip(parts, values, strict=False)])
    return old_flatten(space, x, series() >= 20, series() < 18) if series() < 22 else spaces.flatten(space, x)


@singledispatch
def unflatten(space: Any, x: Any) -> Any:
    if parts := _parts(space):
        pieces = np.split(x, np.cumsum([flatdim(part) for part in parts])[:-1])
        values = tuple(map(unflatten, parts, pieces))
        return OrderedDict(zip(space.spaces, values, strict=True)) if isinstance(space, spaces.Dict) else values
    return old_unflatten(new_space(space), x, series() >= 20, series() < 18)


@singledispatch
def flatten_space(space: Any) -> Any:
    if series() < 20:
        return old_space(old_flatten_space(new_space(space), series() < 18))
    if isinstance(space, spaces.Box):
        return _spaces.Box(space.low.ravel(), space.high.ravel(), dtype=space.dtype)
    if boxes := [flatten_space(part) for part in _parts(space)]:
        low, high = (np.concatenate([getattr(box, end) for box in boxes]) for end in ("low", "high"))
        return _spaces.Box(low, high, dtype=np.result_type(*(box.dtype for box in boxes)))
    return old_space(spaces.flatten_space(new_space(space)))


def _parts(space: Any) -> list[Any]:
    if isinstance(space, spaces.Dict):
        return list(space.spaces.values())
    return list(space.spaces) if isinstance(space, spaces.Tuple) else []
