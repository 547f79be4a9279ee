"""Turns a value into plain data: a description for each path into it."""

from __future__ import annotations

import enum
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, Dict, NamedTuple

import numpy as np

Description = Dict[str, Any]
_MOST_NUMBERS = 2048
_DEEPEST = 8
_SPACES = {"Box", "Discrete", "MultiDiscrete", "MultiBinary", "Dict", "Tuple", "Text", "Sequence", "Graph"}
_OF_SPACES = ("shape", "dtype", "low", "high", "n", "nvec", "spaces", "feature_space", "node_space", "edge_space")


class Detail(NamedTuple):
    is_exact: bool = False
    """The classes of numbers and sequences count, and so does the order of keys."""
    is_shallow: bool = False
    """A tensordict is only an object: an attribute may hold freshly drawn weights."""


def describe(value: Any, path: str, detail: Detail) -> Iterator[tuple[str, Description]]:
    ancestors = {each.__name__ for each in type(value).__mro__}
    of_class = {"class": type(value).__name__.rstrip("_")} if detail.is_exact else {}
    if path.count("/") > _DEEPEST:
        yield path, {"type": "object"}
    elif _is_tensor(value) or isinstance(value, np.ndarray):
        yield path, _array(value)
    elif ancestors & {"LazyFrames", "_LazyFrames"}:  # A copied helper that only another one uses is private.
        yield path, _array(np.asarray(value))
    elif isinstance(value, enum.Enum):
        yield path, {"type": "text", "value": value.name.lower()}
    elif isinstance(value, str) or ancestors & {"dtype", "device"}:
        yield path, {"type": "text", "value": str(value)}
    elif isinstance(value, (bool, int, float, np.integer, np.floating, np.bool_)):
        of_class = {"class": f"np.{value.dtype}"} if detail.is_exact and isinstance(value, np.generic) else of_class
        yield path, {"type": "number", "value": [float(value)], **of_class}
    elif isinstance(value, (bytes, complex, np.complexfloating)):
        yield path, {"type": "text", "value": str(value), **of_class}
    elif value is None:
        yield path, {"type": "none"}
    elif "Size" in ancestors:
        yield path, {"type": "sequence", "value": str(list(value))}
    elif "Space" in ancestors:
        yield from _space(value, path, ancestors, detail)
    elif "TensorSpec" in ancestors:
        yield from _spec(value, path)
    elif ancestors & {"NonTensorData", "NonTensorStack"}:
        yield path, {"type": "non-tensor", "value": str(value.tolist() if hasattr(value, "tolist") else value.data)}
    elif ancestors & {"TensorDictBase", "_TensorDict"} or hasattr(type(value), "_from_tensordict"):
        yield from [(path, {"type": "object"})] if detail.is_shallow else _tensordict(value, path)
    elif isinstance(value, Mapping):
        keys = [str(getattr(each, "__name__", each)) for each in value]
        yield path, {"type": "mapping", **({"order": keys} if detail.is_exact else {})}
        for key, item in zip(keys, value.values()):
            yield from describe(item, f"{path}/{key}", detail)
    elif isinstance(value, (list, tuple, set, frozenset)) or (detail.is_exact and isinstance(value, deque)):
        items = sorted(value, key=str) if isinstance(value, (set, frozenset)) else value
        yield from _sequence(items, path, detail, of_class)
    else:
        yield path, {"type": "object"}


def _is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _array(value: Any) -> Description:
    if type(value).__name__.startswith("Uninitialized") or getattr(value, "is_nested", False):
        return {"type": "object"}
    is_tensor = _is_tensor(value)
    found = {"type": "tensor" if is_tensor else "array", "dtype": str(value.dtype), "shape": list(value.shape)}
    if getattr(value, "is_meta", False):
        return found
    plain = value.detach() if is_tensor else value
    flat = (plain.to_dense() if is_tensor and "strided" not in str(value.layout) else plain).reshape(-1)
    numbers = flat[:: len(flat) // _MOST_NUMBERS + 1].tolist()
    are_numbers = all(isinstance(each, (int, float)) for each in numbers)
    return {**found, "value": numbers if are_numbers else str(numbers), "gradient": is_tensor and value.requires_grad}


def _is_key(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, tuple) and all(map(_is_key, value)))


def _sequence(items: Any, path: str, detail: Detail, of_class: Description) -> Iterator[tuple[str, Description]]:
    if not detail.is_exact and (all(type(each) is int for each in items) or all(map(_is_key, items))):
        yield path, {"type": "sequence", "value": str(list(items))}
        return
    yield path, {"type": "sequence", "shape": [len(items)], **of_class}
    for index, item in enumerate(items):
        yield from describe(item, f"{path}/{index}", detail)


def _space(space: Any, path: str, ancestors: set[str], detail: Detail) -> Iterator[tuple[str, Description]]:
    """The classes of its own numbers and containers are compared where a probe reads them, not in every space."""
    kind = "Tuple" if "Tuple" in ancestors else min(ancestors & _SPACES, default="Space")  # It is a Sequence too.
    yield path, {"type": "space", "value": kind}
    for name in _OF_SPACES:
        for inner, found in describe(getattr(space, name, None), f"{path}/{name}", detail):
            if found["type"] != "none":
                yield inner, {key: each for key, each in found.items() if key != "class"}


def _tensordict(value: Any, path: str) -> Iterator[tuple[str, Description]]:
    yield path, {"type": "tensordict", "shape": list(value.batch_size)}
    entries = value._tensordict if hasattr(type(value), "_from_tensordict") else value
    for key in list(entries.keys()):
        yield from describe(entries.get(key), f"{path}/{key}", Detail())


def _spec(spec: Any, path: str) -> Iterator[tuple[str, Description]]:
    if hasattr(spec, "items"):
        has_shape = hasattr(spec, "_shape")  # The first composites had none.
        yield path, {"type": "composite", **({"shape": list(spec.shape)} if has_shape else {})}
        for key, entry in spec.items():
            yield from describe(entry, f"{path}/{key}", Detail())
        return
    yield path, {"type": "spec", "shape": list(spec.shape), "dtype": str(spec.dtype)}
    for label, names in (("low", ("low", "minimum")), ("high", ("high", "maximum")), ("n", ("n",))):
        for name in [each for each in names if hasattr(spec.space, each)][:1]:
            yield from describe(getattr(spec.space, name), f"{path}/{label}", Detail())
