"""Turns whatever an env or an optimizer holds into numbers that are the same in every era.

A value becomes a dictionary from paths to leaves. A leaf is a text, or (shape, is_whole, numbers, checksum). A tensor,
an array and a list of the same numbers give one leaf, and dimensions of size 1 do not count. A large array has a
checksum, and its numbers are a summary: SAMPLES evenly spaced elements, then the means of as many blocks.
"""

from __future__ import annotations

import sys
from _struct import pack
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Numbers = tuple[tuple[int, ...], bool, Any]

MOST_KEPT = 1024
SAMPLES = 128
_DEEPEST = 6


def encode(value: Any) -> dict[str, Any]:
    return {path: _packed(leaf) for path, leaf in _leaves(value, "", 0).items()}


def either(first: Any, second: Any) -> dict[str, Any]:
    """`first or second`, for flags that may be arrays, lists or dictionaries with one entry for each agent."""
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
    parts = _parts(value) if depth < _DEEPEST else None
    if parts is None:
        return {path: f"<{type(value).__name__}>"}
    leaves = {}
    for key, part in parts:
        leaves.update(_leaves(part, path + key, depth + 1))
    return leaves


def _parts(value: Any) -> list[tuple[str, Any]] | None:
    if hasattr(type(value), "items"):
        return [(f"[{_key(key)!r}]", part) for key, part in value.items()]
    if type(value).__name__ in ("UninitializedParameter", "UninitializedBuffer"):
        return None
    if hasattr(type(value), "tolist"):  # An array of objects, texts or complex numbers.
        return [("", value.tolist())]
    if isinstance(value, (set, frozenset)):
        return [("", sorted(value, key=lambda each: repr(encode(each))))]
    if isinstance(value, (list, tuple)) or type(value).__name__ == "deque":
        return [(f"[{index}]", part) for index, part in enumerate(value)]
    if type(value).__module__.partition(".")[0] in ("gym", "gymnasium", "torch", "torchrl"):  # Their insides change.
        return None
    members = [pair for cls in type(value).__mro__ if "__slots__" in vars(cls) for pair in vars(cls).items()]
    slots = {name: getattr(value, name, None) for name, each in members if type(each).__name__ == "member_descriptor"}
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
            return array.shape, array.dtype.kind != "f", flat.tolist() if flat.size <= MOST_KEPT else flat
    return None


def _plain(number: float) -> float:
    return float(number) if isinstance(number, float) else number if isinstance(number, bool) else int(number)


def _tensor(tensor: Any) -> Numbers | None:
    try:
        flat = (tensor.to_dense() if "sparse" in str(tensor.layout) else tensor).detach().cpu().reshape(-1)
        is_whole = not flat.dtype.is_floating_point
        if "complex" in str(flat.dtype):
            return (*tensor.shape, 2), False, [part for each in flat.tolist() for part in (each.real, each.imag)]
        is_large = flat.numel() > MOST_KEPT and "numpy" in sys.modules
        return tuple(tensor.shape), is_whole, flat.double().numpy() if is_large else flat.tolist()
    except (RuntimeError, ValueError):  # It is nested, or lazy and has no data yet.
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


def _packed(leaf: Any) -> Any:
    if isinstance(leaf, str):
        return leaf
    shape, is_whole, flat = tuple(int(size) for size in leaf[0] if size != 1), leaf[1], leaf[2]
    if len(flat) <= MOST_KEPT:
        return shape, is_whole, flat, None
    edges = [index * len(flat) // SAMPLES for index in range(SAMPLES + 1)]
    if isinstance(flat, list):
        data, sums = pack(f"{len(flat)}d", *flat), [sum(flat[start:end]) for start, end in zip(edges, edges[1:])]
    else:
        data = flat.astype("float64")
        with sys.modules["numpy"].errstate(all="ignore"):
            sums = sys.modules["numpy"].add.reduceat(data, edges[:-1]).tolist()
    means = [total / (end - start) for total, start, end in zip(sums, edges, edges[1:])]
    return shape, is_whole, [float(flat[start]) for start in edges[:-1]] + means, crc32(data)
