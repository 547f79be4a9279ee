"""Turns whatever an env or an optimizer holds into numbers that are the same in every era.

A value becomes a dictionary from paths to leaves. A leaf is a text, or (shape, is_whole, numbers, dtype). Dimensions of
size 1 do not count. The numbers are a list and the dtype is None, except for a large array: it keeps its bytes.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Numbers = tuple[tuple[int, ...], bool, Any]

MOST_LISTED = 1024
_DEEPEST = 6
_PLAIN_NUMPY = frozenset(("ndarray", "float32", "float64", "int64"))


class Entries(dict):  # type: ignore[type-arg]
    """Its keys are paths already."""


def encode(value: Any) -> dict[str, Any]:
    kind = type(value)
    if kind is float or kind is int or kind is bool:
        return {"": ((), kind is not float, [value], None)}
    # The commonest values of a step, spared the general way.
    if kind is list or kind is tuple:
        kinds = set(map(type, value))
        if len(value) > 1 and (kinds == {int} or kinds == {float}):
            return {"": ((len(value),), int in kinds, list(value), None)}
    elif kind.__module__ == "numpy" and kind.__name__ in _PLAIN_NUMPY:
        letter = value.dtype.kind
        if letter in "biuf" and value.size <= MOST_LISTED:
            return {"": (_squeezed(value.shape), letter != "f", value.ravel().tolist(), None)}
    return {path: _packed(leaf) for path, leaf in _leaves(value, "", 0).items()}


def array_of(leaf: Any) -> Any:
    """Its numbers, flat."""
    numpy = __import__("numpy")
    return numpy.array(leaf[2]) if leaf[3] is None else numpy.frombuffer(leaf[2], leaf[3])


def size_of(leaf: Any) -> int:
    size = 1
    for length in leaf[0]:
        size *= length
    return size


def tensor_numbers(tensor: Any) -> Any:
    """A flat array, which may share the tensor's memory."""
    try:
        return tensor.detach().numpy().reshape(-1)
    except (RuntimeError, TypeError):
        flat = (tensor.to_dense() if "sparse" in str(tensor.layout) else tensor).detach().cpu().reshape(-1)
    try:
        return flat.numpy()
    except (RuntimeError, TypeError):  # numpy has no such dtype, or this torch was built for another numpy.
        return __import__("numpy").array(flat.tolist())


def either(first: Any, second: Any) -> dict[str, Any]:
    """`first or second`, for flags that may be arrays, lists or dictionaries with one entry for each agent."""
    if type(first) is bool and type(second) is bool:
        return encode(first or second)
    others, merged = _leaves(second, "", 0), {}
    for path, leaf in _leaves(first, "", 0).items():
        other = others.get(path, others.get(""))
        if isinstance(leaf, tuple):
            flags = list(other[2]) if isinstance(other, tuple) else []
            flags = flags if len(flags) == len(leaf[2]) else [any(flags)] * len(leaf[2])
            leaf = leaf[0], True, [bool(own or flag) for own, flag in zip(leaf[2], flags)]
        merged[path] = _packed(leaf)
    return merged


def _leaves(value: Any, path: str, depth: int) -> dict[str, Any]:
    if value is None or isinstance(value, (str, bytes)):
        return {path: str.__str__(value) if isinstance(value, str) else repr(value)}
    numbers = _numbers(value, depth)
    if numbers is not None:
        return {path: numbers}
    parts = parts_of(value) if depth < _DEEPEST else None
    if parts is None:
        return {path: f"<{type(value).__name__}>"}
    leaves = {}
    for key, part in parts:
        leaves.update(_leaves(part, path + key, depth + 1))
    return leaves


def parts_of(value: Any) -> list[tuple[str, Any]] | None:
    if isinstance(value, Entries):
        return list(value.items())
    if hasattr(type(value), "items"):
        return [(f"[{_key(key)!r}]", part) for key, part in value.items()]
    if isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ())):  # Its numbers could not be read.
        return None
    if hasattr(type(value), "tolist"):  # An array of objects, texts or complex numbers.
        return [("", value.tolist())]
    if isinstance(value, (set, frozenset)):
        return [("", sorted(value, key=lambda item: repr(encode(item))))]
    if isinstance(value, (list, tuple)) or type(value).__name__ == "deque":
        return [(f"[{index}]", part) for index, part in enumerate(value)]
    if type(value).__module__.partition(".")[0] in ("gym", "gymnasium", "torch", "torchrl"):  # Their insides change.
        return None
    members = [pair for cls in type(value).__mro__ if "__slots__" in vars(cls) for pair in vars(cls).items()]
    slots = {name: getattr(value, name, None) for name, slot in members if type(slot).__name__ == "member_descriptor"}
    names = {**slots, **getattr(value, "__dict__", {})}
    return [(f".{name}", part) for name, part in names.items() if name == "_value_" or name[:1] != "_"] or None


def _key(key: Any) -> Any:
    return key.item() if hasattr(key, "item") else key


def _numbers(value: Any, depth: int) -> Numbers | None:
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if isinstance(value, (int, float)):
        return (), isinstance(value, int), [_plain(value)]
    if isinstance(value, complex):
        return (2,), False, [float(value.real), float(value.imag)]
    if type(value).__module__ in ("decimal", "fractions") and hasattr(value, "__float__"):
        return (), False, [float(value)]
    if torch and isinstance(value, torch.Tensor):
        return _tensor(value)
    if isinstance(value, (list, tuple, range, bytearray)):
        return _stacked(value, depth)
    if numpy and hasattr(type(value), "__array__") and not hasattr(type(value), "batch_size"):
        array = numpy.asarray(value)
        if array.dtype.kind in "biuf":
            flat = array.ravel()
            return array.shape, array.dtype.kind != "f", flat.tolist() if flat.size <= MOST_LISTED else flat
    return None


def _plain(number: float) -> float:
    return float(number) if isinstance(number, float) else number if isinstance(number, bool) else int(number)


def _tensor(tensor: Any) -> Numbers | None:
    try:
        is_whole = not tensor.dtype.is_floating_point
        if "complex" in str(tensor.dtype):
            numbers = tensor.detach().reshape(-1).tolist()
            return (*tensor.shape, 2), False, [part for number in numbers for part in (number.real, number.imag)]
        if "numpy" not in sys.modules:
            return tuple(tensor.shape), is_whole, tensor.detach().reshape(-1).tolist()
        flat = tensor_numbers(tensor)
        return tuple(tensor.shape), is_whole, flat if flat.size > MOST_LISTED else flat.tolist()
    except (RuntimeError, ValueError):  # It is nested, under vmap, lazy or on the meta device.
        return None


def _stacked(items: Any, depth: int) -> Numbers | None:
    rows: list[Numbers] = []
    for item in items:
        row = _numbers(item, depth + 1) if depth < _DEEPEST else None
        if row is None or (rows and len(row[2]) != len(rows[0][2])):
            return None
        rows.append(row)
    shape = (len(rows), *(rows[0][0] if rows else ()))
    is_whole, flats = all(row[1] for row in rows), [row[2] for row in rows]
    if all(isinstance(flat, list) for flat in flats):
        return shape, is_whole, [number for flat in flats for number in flat]
    return shape, is_whole, sys.modules["numpy"].concatenate(flats)


def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple([int(size) for size in shape if size != 1]) if shape else ()


def _packed(leaf: Any) -> Any:
    if isinstance(leaf, str):
        return leaf
    shape, flat = _squeezed(leaf[0]), leaf[2]
    return (shape, leaf[1], flat, None) if isinstance(flat, list) else (shape, leaf[1], flat.tobytes(), flat.dtype.str)
