"""Turns a value into plain data: a description for each path into it."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch

Description = dict[str, Any]
_MOST_NUMBERS = 2048
_DEEPEST = 8


def describe(value: Any, path: str, is_shallow: bool = False) -> Iterator[tuple[str, Description]]:
    """With `is_shallow`, a tensordict is only an object: an attribute may hold freshly drawn weights."""
    ancestors = {each.__name__ for each in type(value).__mro__}
    if path.count("/") > _DEEPEST:
        yield path, {"type": "object"}
    elif isinstance(value, torch.Tensor | np.ndarray):
        yield path, _array(value)
    elif isinstance(value, enum.Enum):
        yield path, {"type": "text", "value": value.name.lower()}
    elif isinstance(value, str | torch.dtype | torch.device):
        yield path, {"type": "text", "value": str(value)}
    elif isinstance(value, bool | int | float | np.number | np.bool_):
        yield path, {"type": "number", "value": [float(value)]}
    elif value is None:
        yield path, {"type": "none"}
    elif isinstance(value, torch.Size):
        yield path, {"type": "sequence", "value": str(list(value))}
    elif "TensorSpec" in ancestors:
        yield from _spec(value, path)
    elif ancestors & {"NonTensorData", "NonTensorStack"}:
        yield path, {"type": "non-tensor", "value": str(value.tolist() if hasattr(value, "tolist") else value.data)}
    elif ancestors & {"TensorDictBase", "_TensorDict"} or hasattr(type(value), "_from_tensordict"):
        yield from [(path, {"type": "object"})] if is_shallow else _tensordict(value, path)
    elif isinstance(value, Mapping):
        yield path, {"type": "mapping"}
        for key, item in value.items():
            yield from describe(item, f"{path}/{getattr(key, '__name__', key)}", is_shallow)
    elif isinstance(value, list | tuple | set | frozenset):
        yield from _sequence(sorted(value, key=str) if isinstance(value, set | frozenset) else value, path, is_shallow)
    else:
        yield path, {"type": "object"}


def _array(value: Any) -> Description:
    if type(value).__name__.startswith("Uninitialized") or getattr(value, "is_nested", False):
        return {"type": "object"}
    is_tensor = isinstance(value, torch.Tensor)
    found = {"type": "tensor" if is_tensor else "array", "dtype": str(value.dtype), "shape": list(value.shape)}
    if is_tensor and value.is_meta:
        return found
    flat = (value.detach().to_dense() if is_tensor else value).reshape(-1)
    numbers = flat[:: len(flat) // _MOST_NUMBERS + 1].tolist()
    are_numbers = all(isinstance(each, int | float) for each in numbers)
    return found | {"value": numbers if are_numbers else str(numbers), "gradient": is_tensor and value.requires_grad}


def _is_key(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, tuple) and all(map(_is_key, value)))


def _sequence(items: Any, path: str, is_shallow: bool) -> Iterator[tuple[str, Description]]:
    if all(type(each) is int for each in items) or all(map(_is_key, items)):
        yield path, {"type": "sequence", "value": str(list(items))}
        return
    yield path, {"type": "sequence", "shape": [len(items)]}
    for index, item in enumerate(items):
        yield from describe(item, f"{path}/{index}", is_shallow)


def _tensordict(value: Any, path: str) -> Iterator[tuple[str, Description]]:
    yield path, {"type": "tensordict", "shape": list(value.batch_size)}
    entries = value._tensordict if hasattr(type(value), "_from_tensordict") else value
    for key in list(entries.keys()):
        yield from describe(entries.get(key), f"{path}/{key}")


def _spec(spec: Any, path: str) -> Iterator[tuple[str, Description]]:
    if hasattr(spec, "items"):
        has_shape = hasattr(spec, "_shape")  # The first composites had none.
        yield path, {"type": "composite", **({"shape": list(spec.shape)} if has_shape else {})}
        for key, entry in spec.items():
            yield from describe(entry, f"{path}/{key}")
        return
    yield path, {"type": "spec", "shape": list(spec.shape), "dtype": str(spec.dtype)}
    for label, names in (("low", ("low", "minimum")), ("high", ("high", "maximum")), ("n", ("n",))):
        if name := next((name for name in names if hasattr(spec.space, name)), None):
            yield from describe(getattr(spec.space, name), f"{path}/{label}")
