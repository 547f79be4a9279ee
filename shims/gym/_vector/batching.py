"""`gym.vector.utils`. gym 0.22 moved the space to the front of the arguments; either order is taken."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import utils

from rl_migrate.shims.gym import _spaces
from rl_migrate.shims.gym._release import series
from rl_migrate.shims.gym._space_tools import new_space, old_space

BaseGymSpaces = (_spaces.Box, _spaces.Discrete, _spaces.MultiDiscrete, _spaces.MultiBinary)
iterate = utils.iterate
create_shared_memory = utils.create_shared_memory


def batch_space(space: Any, n: int = 1) -> Any:
    if isinstance(space, _spaces.Dict):
        return _spaces.Dict([(key, batch_space(part, n)) for key, part in space.spaces.items()])
    if isinstance(space, _spaces.Tuple):
        return _spaces.Tuple([batch_space(part, n) for part in space.spaces])
    if not isinstance(space, gymnasium.Space):
        raise ValueError(f"Cannot batch {space!r}: it is not a gym.Space")
    if not isinstance(space, BaseGymSpaces):
        return _spaces.Tuple([space] * n)
    batch = old_space(utils.batch_space(new_space(space), n))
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


def read_from_shared_memory(*args: Any, **kwargs: Any) -> Any:
    return _space_first(utils.read_from_shared_memory, args, kwargs)


def write_to_shared_memory(*args: Any, **kwargs: Any) -> Any:
    return _space_first(utils.write_to_shared_memory, args, kwargs)


def _space_first(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    args = (*args, kwargs.pop("space")) if "space" in kwargs else args
    return function(*sorted(args, key=lambda each: not isinstance(each, gymnasium.Space)), **kwargs)
