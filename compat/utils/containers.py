"""A dict whose default depends on the key, and the size of a shape."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class KeyDependentDefaultDict(defaultdict[K, V]):
    """Stores `fun(key)` under a key that is missing. It pickles if `fun` does."""

    def __init__(self, fun: Callable[[K], V], *args: Any, **kwargs: V) -> None:
        if not callable(fun):
            raise TypeError(f"KeyDependentDefaultDict takes a function of the key, not {fun!r}")
        super().__init__(None, *args, **kwargs)
        self.fun = fun

    def __missing__(self, key: K) -> V:
        self[key] = value = self.fun(key)
        return value

    # defaultdict's own versions of these call the class with `default_factory`, which is None here.
    def __reduce__(self) -> tuple[Any, ...]:
        return _empty, (type(self),), vars(self), None, iter(self.items())

    def copy(self) -> Any:
        twin = _empty(type(self))
        vars(twin).update(vars(self))
        twin.update(self)
        return twin

    __copy__ = copy

    def __or__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        merged = self.copy()
        merged.update(other)
        return merged

    def __ror__(self, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        merged = self.copy()
        merged.clear()
        merged.update({**other, **self})
        return merged

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.fun!r}, {dict.__repr__(self)})"


def prod(sequence: Iterable[Any]) -> Any:
    return math.prod(sequence)


def _empty(cls: Any) -> Any:
    return cls.__new__(cls)
