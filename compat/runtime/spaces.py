"""What gym's spaces took, held and gave as flat arrays."""

from collections import OrderedDict
from typing import Any

import gymnasium
import numpy as np


def old_box(low: Any, high: Any, shape: Any = None, dtype: Any = np.float32, seed: Any = None) -> Any:
    """gym's `Box`, which cast its bounds to its dtype and did not check them."""
    shape = (np.shape(low) or np.shape(high) or (1,)) if shape is None else shape
    box = gymnasium.spaces.Box(0, 1, shape, dtype, seed)
    box.low, box.high = cast_bound(low, box.shape, dtype), cast_bound(high, box.shape, dtype)
    box.bounded_below = np.greater(low, -np.inf) & (box.low > -np.inf)
    box.bounded_above = np.less(high, np.inf) & (box.high < np.inf)
    box.low_repr, box.high_repr = str(low), str(high)
    return box


def old_discrete(n: Any, *args: Any, **kwargs: Any) -> Any:
    """gym's `Discrete`, which could be empty."""
    space = gymnasium.spaces.Discrete(int(n) or 1, *args, **kwargs)
    space.n = np.int64(n)
    return space


def old_multi_binary(n: Any, seed: Any = None) -> Any:
    """gym's `MultiBinary`, which could have a size of zero."""
    space = gymnasium.spaces.MultiBinary(1, seed)
    space._shape = tuple(int(each) for each in np.ravel(n))
    space.n = space._shape if np.ndim(n) else int(n)
    return space


def cast_bound(bound: Any, shape: Any, dtype: Any) -> Any:
    """For integers, infinity is the dtype's end, or two short of it where they have a sign."""
    bound, dtype = np.full(shape, bound), np.dtype(dtype)
    if dtype.kind not in "iu" or bound.dtype.kind != "f":
        return bound.astype(dtype)
    limits, margin = np.iinfo(dtype), 2 * (dtype.kind == "i")
    whole = np.where(np.isinf(bound), 0, bound).astype(dtype)
    whole[bound == -np.inf], whole[bound == np.inf] = limits.min + margin, limits.max - margin
    return whole


def space_contains(space: Any, x: Any, any_dtype: bool = False, no_arrays: bool = False) -> Any:
    """gym's `space.contains(x)`, which asked less of a value's type.

    With `any_dtype` a Box ignores the dtype, and with `no_arrays` a Tuple holds no array.
    """
    if not hasattr(space, "contains"):
        return x in space
    contains, spaces = space.contains, gymnasium.spaces
    if not str(getattr(contains, "__module__", "")).startswith("gymnasium.spaces."):
        return contains(x)
    space, is_listing = contains.__self__, isinstance(x, (list, tuple, np.ndarray))  # `super()` is no space.
    if isinstance(space, spaces.Tuple) and is_listing:
        fits = len(x) == len(space) and not (no_arrays and isinstance(x, np.ndarray))
        return fits and all(space_contains(*pair, any_dtype, no_arrays) for pair in zip(space, x))
    if isinstance(space, spaces.Dict) and isinstance(x, dict) and x.keys() == space.spaces.keys():
        return all(space_contains(space[key], x[key], any_dtype, no_arrays) for key in x)
    if isinstance(space, spaces.Box) and any_dtype:
        x = np.asarray(x)
        return x.shape == space.shape and bool(np.all((space.low <= x) & (x <= space.high)))
    if isinstance(space, spaces.MultiDiscrete) and is_listing and np.asarray(x).dtype.kind in "biuf":
        x, start = np.asarray(x), getattr(space, "start", 0)
        return x.shape == space.shape and bool(np.all((start <= x) & (x - start < space.nvec)))
    if isinstance(space, spaces.Sequence) and isinstance(x, list):
        return contains(tuple(x))
    return contains(int(x) if isinstance(space, spaces.Discrete) and isinstance(x, np.integer) else x)


def parts_of_space(space: Any) -> Any:
    """Those of a Tuple or Dict, by position or key."""
    if isinstance(space, gymnasium.spaces.Dict):
        return space.spaces
    return dict(enumerate(space.spaces)) if isinstance(space, gymnasium.spaces.Tuple) else {}


def old_flatdim(space: Any, one_hot: bool = False) -> int:
    """gym's `flatdim`. Without `one_hot`, a MultiDiscrete has one number for each count."""
    if parts_of_space(space):
        return sum(old_flatdim(part, one_hot) for part in parts_of_space(space).values())
    if isinstance(space, gymnasium.spaces.MultiDiscrete) and not one_hot:
        return int(space.nvec.size)
    return int(gymnasium.spaces.flatdim(space))


def old_flatten(space: Any, x: Any, one_hot: bool = False, float32: bool = False) -> Any:
    """gym's `flatten` before 0.22. With `float32`, a Box and a Discrete give that dtype."""
    spaces, parts = gymnasium.spaces, parts_of_space(space)
    if parts:
        values = [x[key] for key in parts] if isinstance(space, spaces.Dict) else x
        return np.concatenate([old_flatten(*pair, one_hot, float32) for pair in zip(parts.values(), values)])
    if isinstance(space, spaces.Discrete):
        marks = np.zeros(space.n, np.float32 if float32 else space.dtype)
        marks[x] = 1  # True marks all places, and False none.
        return marks
    if float32 and isinstance(space, (spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete)):
        return np.array(x, np.float32 if isinstance(space, spaces.Box) else None).ravel()
    if isinstance(space, spaces.MultiDiscrete) and not one_hot:
        return np.array(x, space.dtype).ravel()
    return spaces.flatten(space, x)


def old_unflatten(space: Any, x: Any, one_hot: bool = False, float32: bool = False) -> Any:
    """gym's `unflatten`, which also took a list, and gave an `int` and an `OrderedDict`."""
    spaces, parts = gymnasium.spaces, parts_of_space(space)
    if parts and (not isinstance(x, (dict, tuple)) or space.is_np_flattenable):
        ends = np.cumsum([old_flatdim(part, one_hot) for part in parts.values()])
        values = [old_unflatten(*pair, one_hot, float32) for pair in zip(parts.values(), np.split(x, ends[:-1]))]
        return OrderedDict(zip(parts, values)) if isinstance(space, spaces.Dict) else tuple(values)
    if float32 and isinstance(space, (spaces.Box, spaces.MultiBinary, spaces.MultiDiscrete)):
        return np.asarray(x, np.float32 if isinstance(space, spaces.Box) else None).reshape(space.shape)
    if isinstance(space, spaces.MultiDiscrete) and not one_hot:
        return np.asarray(x, space.dtype).reshape(space.shape)
    value = spaces.unflatten(space, x)
    return int(value) if isinstance(space, spaces.Discrete) else value


def old_flatten_space(space: Any, float32: bool = False) -> Any:
    """gym's `flatten_space` before 0.20."""
    boxes = [old_flatten_space(part, float32) for part in parts_of_space(space).values()]
    if isinstance(space, gymnasium.spaces.MultiDiscrete):
        low, high = np.zeros_like(space.nvec), space.nvec
    else:
        is_box = isinstance(space, gymnasium.spaces.Box)
        boxes = boxes or [space if is_box else gymnasium.spaces.flatten_space(space)]
        low, high = (np.concatenate([getattr(box, end) for box in boxes], axis=None) for end in ("low", "high"))
    return old_box(low, high, dtype=np.float32 if float32 else low.dtype)
