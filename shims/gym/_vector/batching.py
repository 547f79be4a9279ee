"""`gym.vector.utils`. gym 0.22 moved the space to the front of the arguments; either order is taken."""

from __future__ import annotations

import multiprocessing
from collections import OrderedDict
from collections.abc import Callable
from functools import singledispatch
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import utils

from rl_migrate.shims.gym import _spaces
from rl_migrate.shims.gym._release import series
from rl_migrate.shims.gym._space_tools import new_space, old_space

BaseGymSpaces = (_spaces.Box, _spaces.Discrete, _spaces.MultiDiscrete, _spaces.MultiBinary)


@singledispatch
def iterate(space: Any, items: Any) -> Any:
    """gymnasium's own goes by the exact classes of a tuple's parts, and so would not take the shim's apart."""
    if isinstance(space, gymnasium.spaces.Dict):
        columns = [iterate(part, items[key]) for key, part in space.spaces.items()]
        return (OrderedDict(zip(space.spaces, row, strict=True)) for row in zip(*columns, strict=False))
    if not isinstance(space, gymnasium.spaces.Tuple):
        return utils.iterate(space, items)
    if all(map(_is_custom, space.spaces)):  # A batch of such a space is a tuple of its copies.
        return iter(items)
    return zip(*map(iterate, space.spaces, items), strict=False)


def _is_custom(space: Any) -> bool:
    return not isinstance(space, (*BaseGymSpaces, _spaces.Tuple, _spaces.Dict))


def has_custom_part(space: Any) -> bool:
    if isinstance(space, _spaces.Dict | _spaces.Tuple):
        return any(map(has_custom_part, space.spaces.values() if isinstance(space, _spaces.Dict) else space.spaces))
    return utils.create_shared_memory.dispatch(type(space)) is utils.create_shared_memory.dispatch(gymnasium.Space)


@singledispatch
def batch_space(space: Any, n: int = 1) -> Any:
    if isinstance(space, _spaces.Dict):
        return _spaces.Dict([(key, batch_space(part, n)) for key, part in space.spaces.items()])
    if isinstance(space, _spaces.Tuple):
        return _spaces.Tuple(tuple(batch_space(part, n) for part in space.spaces))
    if not isinstance(space, gymnasium.Space):
        raise ValueError(f"Cannot batch {space!r}: it is not a gym.Space")
    if not isinstance(space, BaseGymSpaces):
        return _spaces.Tuple((space,) * n)
    batch = old_space(utils.batch_space(new_space(space), n))
    if isinstance(space, _spaces.Discrete) and space.start:
        batch = _spaces.Box(space.start, space.start + space.n - 1, (n,), space.dtype, seed=batch.np_random)
    if series() < 24:  # Later, a batch began with a copy of the space's generator.
        batch.np_random = None
    return batch


def create_empty_array(space: Any, n: int | None = 1, fn: Any = np.zeros) -> Any:
    if isinstance(space, gymnasium.spaces.Dict):
        return OrderedDict((key, create_empty_array(part, n, fn)) for key, part in space.spaces.items())
    if isinstance(space, gymnasium.spaces.Tuple):
        return tuple(create_empty_array(part, n, fn) for part in space.spaces)
    return fn(space.shape, dtype=space.dtype) if n is None else utils.create_empty_array(space, n, fn)


def concatenate(*args: Any, **kwargs: Any) -> Any:
    def join(space: Any, items: Any, out: Any) -> Any:
        if isinstance(space, gymnasium.spaces.Dict):
            parts = space.spaces.items()
            return OrderedDict((key, join(part, [each[key] for each in items], out[key])) for key, part in parts)
        return utils.concatenate(space, items, out)

    return _space_first(join, args, kwargs)


def create_shared_memory(space: Any, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return _ordered(utils.create_shared_memory(space, n, ctx))


def read_from_shared_memory(*args: Any, **kwargs: Any) -> Any:
    return _ordered(_space_first(utils.read_from_shared_memory, args, kwargs))


def write_to_shared_memory(*args: Any, **kwargs: Any) -> Any:
    return _space_first(utils.write_to_shared_memory, args, kwargs)


def _space_first(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    args = (*args, kwargs.pop("space")) if "space" in kwargs else args
    return function(*sorted(args, key=lambda each: not isinstance(each, gymnasium.Space)), **kwargs)


def _ordered(value: Any) -> Any:
    if isinstance(value, dict):
        return OrderedDict((key, _ordered(part)) for key, part in value.items())
    return tuple(map(_ordered, value)) if isinstance(value, tuple) else value


# These hand a project's own space to gymnasium's, so that is where it is registered.
for _each in concatenate, create_empty_array, create_shared_memory, read_from_shared_memory, write_to_shared_memory:
    vars(_each)["register"] = getattr(utils, _each.__name__).register
