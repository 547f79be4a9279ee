# mypy: disable-error-code="override, assignment, misc, type-arg"
"""`gym.spaces`: gymnasium's spaces with gym's seeding, its plain numbers and its looser checks."""

from __future__ import annotations

import sys
from abc import ABCMeta
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from gymnasium import spaces

from rl_migrate.compat.runtime.spaces import cast_bound
from rl_migrate.compat.runtime.streams import OldRandomState
from rl_migrate.shims._core.legacy import legacy_of
from rl_migrate.shims.gym import _seeding
from rl_migrate.shims.gym._release import series


class _SpaceClass(ABCMeta):
    def __instancecheck__(cls, value: object) -> bool:
        """To old code, a space that one of today's libraries made is of gym's class of the same name."""
        if type.__instancecheck__(cls, value):
            return True
        return isinstance(value, _today(cls) or ()) and legacy_of(sys._getframe(1)) is not None

    def __subclasscheck__(cls, other: type) -> bool:
        if type.__subclasscheck__(cls, other):
            return True
        return legacy_of(sys._getframe(1)) is not None and type.__subclasscheck__(_today(cls) or cls, other)

    def __eq__(cls, other: object) -> bool:
        """For `type(space) == Box`, `in` and a table by class."""
        return cls is other or (other is (_today(cls) or cls) and legacy_of(sys._getframe(1)) is not None)

    def __hash__(cls) -> int:
        return type.__hash__(_today(cls) or cls)


def _today(cls: type) -> type | None:
    """gymnasium's class, for one of this module's."""
    today = getattr(spaces, cls.__name__, None)
    return today if cls.__module__ == __name__ and any(each is today for each in cls.__bases__) else None


class Space(spaces.Space, metaclass=_SpaceClass):
    _np_random: Any = None  # Early subclasses did not call `__init__`.
    _shape: Any = None

    @property
    def shape(self) -> Any:
        return self._shape

    @shape.setter
    def shape(self, shape: Any) -> None:
        self._shape = shape

    @property
    def np_random(self) -> Any:
        if self._np_random is None:
            if series() < 11:
                return _seeding.shared_generator
            self._np_random, _ = _seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, generator: Any) -> None:
        self._np_random = generator

    def seed(self, seed: Any = None) -> Any:
        self._np_random, seed = _seeding.np_random(seed)
        return [seed]

    def __setstate__(self, state: Any) -> None:
        """Also from the pickle of a real gym."""
        super().__setstate__({"sort_keys": True, **state} if isinstance(self, spaces.Dict) else state)
        if type(self._np_random) is np.random.RandomState:
            self._np_random = OldRandomState(self._np_random._bit_generator)
        if isinstance(self, spaces.Box) and not hasattr(self, "bounded_below"):
            self.bounded_below, self.bounded_above = self.low > -np.inf, self.high < np.inf

    def __class_getitem__(cls, item: Any) -> Any:
        return cls


class Box(Space, spaces.Box):
    bounded_below: Any
    bounded_above: Any

    def __init__(self, low: Any, high: Any, shape: Any = None, dtype: Any = None, seed: Any = None) -> None:
        if dtype is None:
            is_image = series() == 10 and np.all(np.equal(high, 255))
            dtype = np.uint8 if is_image else np.float64 if series() < 10 else np.float32
        if shape is None:
            shape = next((np.shape(each) for each in (low, high) if not np.isscalar(each)), (1,))
        shape = tuple(int(each) for each in (shape if np.iterable(shape) else [shape]))
        for name, bound in (("low", low), ("high", high)):
            assert np.isscalar(bound) or np.shape(bound) == shape, f"{name}.shape doesn't match the shape {shape}"
        self.low, self.high = (cast_bound(each, shape, dtype) for each in (low, high))
        self.bounded_below = np.full(shape, np.greater(low if series() > 22 else self.low, -np.inf))
        self.bounded_above = np.full(shape, np.less(high if series() > 22 else self.high, np.inf))
        self.low_repr, self.high_repr = _brief(self.low), _brief(self.high)
        spaces.Space.__init__(self, shape, dtype, seed)

    def sample(self, mask: Any = None) -> Any:
        if self.dtype.kind == "f" or mask is not None:
            return super().sample(mask)
        # Integers are cut from floats. Only a range with both ends has room added for its highest.
        has_both = self.bounded_below & self.bounded_above
        floats = spaces.Box(0, 1, self.shape, np.float64)
        floats.low, floats.high = self.low.astype(float), self.high.astype(np.int64) + has_both
        floats.bounded_below, floats.bounded_above = self.bounded_below, self.bounded_above
        floats._np_random = self.np_random
        return (np.floor(floats.sample()) if self.dtype.kind == "i" else floats.sample()).astype(self.dtype)

    def contains(self, x: Any) -> bool:
        try:
            x = x if isinstance(x, np.ndarray) else np.asarray(x, None if series() < 20 else self.dtype)
        except (TypeError, ValueError):
            return False
        fits = x.shape == self.shape and (x.dtype.kind in "biuf" if series() < 20 else np.can_cast(x.dtype, self.dtype))
        return bool(fits and np.all((self.low <= x) & (x <= self.high)))

    def to_jsonable(self, sample_n: Any) -> Any:
        return np.array(sample_n).tolist()

    def from_jsonable(self, sample_n: Any) -> Any:
        return list(map(np.asarray, sample_n))

    def __repr__(self) -> str:
        if series() < 17:
            return f"Box{self.shape}"
        if series() < 19:
            return f"Box({self.low.min()}, {self.high.max()}, {self.shape}, {self.dtype})"
        show = str if series() < 22 else _brief
        return f"Box({show(self.low)}, {show(self.high)}, {self.shape}, {self.dtype})"

    def __eq__(self, other: Any) -> bool:
        is_alike = isinstance(other, spaces.Box) and self.shape == other.shape
        return bool(is_alike and np.allclose(self.low, other.low) and np.allclose(self.high, other.high))


class Discrete(Space, spaces.Discrete):
    n: Any
    start: Any = 0

    def __init__(self, n: Any, seed: Any = None, start: Any = 0) -> None:
        assert n > 0 or (n == 0 and series() < 22), "n (counts) have to be positive"
        self.n, self.start = n if series() < 22 else int(n), int(start)
        spaces.Space.__init__(self, (), np.int64, seed)

    def sample(self, mask: Any = None) -> Any:
        if mask is not None:
            return int(super().sample(mask))
        return int(self.start + self.np_random.integers(self.n))

    def contains(self, x: Any) -> bool:
        is_whole = isinstance(x, int) or (
            isinstance(x, np.generic | np.ndarray) and x.dtype.kind in "iu" and x.shape == ()
        )
        return bool(is_whole and self.start <= int(x) < self.start + self.n)

    def from_jsonable(self, sample_n: Any) -> Any:
        return sample_n


class MultiBinary(Space, spaces.MultiBinary):
    def __init__(self, n: Any, seed: Any = None) -> None:
        shape = tuple(int(each) for each in np.ravel(n))
        assert series() < 22 or all(each > 0 for each in shape), "n (counts) have to be positive"
        self.n = n if series() < 22 else shape if np.ndim(n) else int(n)
        spaces.Space.__init__(self, shape, np.int8, seed)

    def sample(self, mask: Any = None) -> Any:
        return self.np_random.randint(2, size=self.n).astype(self.dtype) if series() < 11 else super().sample(mask)

    def from_jsonable(self, sample_n: Any) -> Any:
        return [np.asarray(each, None if series() < 26 else self.dtype) for each in sample_n]


class MultiDiscrete(Space, spaces.MultiDiscrete):
    def __init__(self, nvec: Any, dtype: Any = np.int64, seed: Any = None) -> None:
        assert np.all(np.asarray(nvec) > 0), "nvec (counts) have to be positive"
        self.nvec = np.array(nvec, dtype)
        self.start = np.zeros_like(self.nvec)
        spaces.Space.__init__(self, self.nvec.shape, dtype, seed)

    def contains(self, x: Any) -> bool:
        x = np.asarray(x)
        return bool(x.shape == self.shape and x.dtype != object and np.all((x >= 0) & (x < self.nvec)))

    def from_jsonable(self, sample_n: Any) -> Any:
        return np.array(sample_n)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, spaces.MultiDiscrete) and np.array_equal(self.nvec, other.nvec)

    def __getitem__(self, index: Any) -> Any:
        counts = self.nvec[index]
        part = MultiDiscrete(counts, self.dtype) if counts.ndim else Discrete(counts)
        part.np_random.bit_generator.state = self.np_random.bit_generator.state
        return part

    def __setstate__(self, state: Any) -> None:
        super().__setstate__({"start": np.zeros_like(state["nvec"]), **state})


class _Composite(Space):
    def _seed_parts(self, parts: list[Any], seed: Any) -> list[Any]:
        if isinstance(seed, int) and series() >= 20:
            used = Space.seed(self, seed)
            seeds = [int(each) for each in self._seeds_for(len(parts))]
            lists = [part.seed(each) for part, each in zip(parts, seeds, strict=True)]
            return [*used, *(each for found in lists for each in (found[:1] if series() < 26 else found))]
        given: Any = [seed] * len(parts) if seed is None or isinstance(seed, int) else seed
        if not isinstance(given, list | tuple):
            raise TypeError(f"A seed of {self} is an integer, None, or one for each part, not {seed!r}")
        return [used for part, each in zip(parts, given, strict=True) for used in part.seed(each) or ()]

    def _seeds_for(self, count: int) -> Any:
        if series() >= 25:
            return self.np_random.integers(np.iinfo(np.int32).max, size=count)
        # A `RandomState` cannot choose among so many without repeats.
        return self.np_random.choice(np.iinfo(int).max, count, replace=series() < 22)


class Tuple(_Composite, spaces.Tuple):
    def __init__(self, spaces: Any, seed: Any = None) -> None:
        self.spaces = spaces if series() < 22 and isinstance(spaces, list) else tuple(spaces)
        _check_parts(self.spaces)
        Space.__init__(self, None, None, seed)

    def contains(self, x: Any) -> bool:
        return not (series() < 22 and isinstance(x, np.ndarray)) and super().contains(x)

    def seed(self, seed: Any = None) -> Any:
        return self._seed_parts(list(self.spaces), seed)


class Dict(_Composite, spaces.Dict):
    def __init__(self, spaces: Any = None, seed: Any = None, **spaces_kwargs: Any) -> None:
        if spaces is None:
            spaces, spaces_kwargs = (spaces_kwargs, {}) if series() < 26 else ({}, spaces_kwargs)
        if isinstance(spaces, Mapping) and not isinstance(spaces, OrderedDict):
            with suppress(TypeError):  # Keys that have no order.
                spaces = sorted(spaces.items(), key=lambda item: item[0])
        self.spaces = spaces if isinstance(spaces, OrderedDict) else OrderedDict(spaces)
        self.spaces.update(spaces_kwargs)
        _check_parts(self.spaces.values())
        self.sort_keys = True  # gymnasium's wrappers read it.
        Space.__init__(self, None, None, seed)

    def seed(self, seed: Any = None) -> Any:
        seed = [seed[key] for key in self.spaces] if isinstance(seed, dict) else seed
        return self._seed_parts(list(self.spaces.values()), seed)

    def sample(self, mask: Any = None) -> Any:
        if mask is not None:
            return OrderedDict(super().sample(mask))
        return OrderedDict((key, space.sample()) for key, space in self.spaces.items())

    def __eq__(self, other: Any) -> bool:
        kind = dict if 22 <= series() < 26 else OrderedDict
        return isinstance(other, spaces.Dict) and kind(self.spaces) == kind(other.spaces)

    def __repr__(self) -> str:
        show, colon = repr if series() >= 25 else str, ": " if series() >= 24 else ":"
        return f"Dict({', '.join(f'{show(key)}{colon}{space}' for key, space in self.spaces.items())})"


class Graph(Space, spaces.Graph):
    def sample(self, mask: Any = None, num_nodes: int = 10, num_edges: Any = None) -> Any:
        """Everything is drawn from the graph's own generator."""
        node_mask, edge_mask = mask or (None, None)
        if num_edges is None:
            num_edges = self.np_random.integers(num_nodes * (num_nodes - 1)) if num_nodes > 1 else 0
            edge_mask = None if edge_mask is None else (edge_mask,) * num_edges
        nodes = self._several(self.node_space, num_nodes, node_mask)
        if self.edge_space is None or not num_edges:
            return spaces.GraphInstance(nodes, None, None)
        edges = self._several(self.edge_space, num_edges, edge_mask)
        return spaces.GraphInstance(nodes, edges, self.np_random.integers(num_nodes, size=(num_edges, 2)))

    def _several(self, space: Any, count: int, mask: Any) -> Any:
        if isinstance(space, spaces.Discrete):
            return MultiDiscrete([space.n] * count, seed=self.np_random).sample(mask)
        low, high = (np.stack([bound] * count) for bound in (space.low, space.high))
        return Box(low, high, dtype=space.dtype, seed=self.np_random).sample(mask)


class Sequence(Space, spaces.Sequence):
    def seed(self, seed: Any = None) -> Any:
        return [*Space.seed(self, seed), *self.feature_space.seed(seed)]

    def contains(self, x: Any) -> bool:
        return super().contains(tuple(x) if isinstance(x, list) else x)

    def __repr__(self) -> str:
        return f"Sequence({self.feature_space})"


class Text(Space, spaces.Text):
    def sample(self, mask: Any = None) -> str:
        length, allowed = mask or (None, None)
        if allowed is not None and not allowed.any():
            return super().sample(mask)
        length = self.np_random.integers(self.min_length, self.max_length + 1) if length is None else length
        letters = np.array(self.character_list)
        return "".join(self.np_random.choice(letters if allowed is None else letters[allowed == 1], length))

    def __repr__(self) -> str:
        return super().__repr__().replace("charset=", "characters=" if series() > 25 else "charset=", 1)


def _check_parts(parts: Any) -> None:
    for part in parts:
        assert isinstance(part, spaces.Space), f"The parts of a space must be instances of gym.Space, not {part!r}"


def _brief(bound: Any) -> str:
    return str(bound.min() if bound.size and bound.min() == bound.max() else bound)
