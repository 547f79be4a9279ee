"""Puts recorded numbers into a live value, which keeps its types and shapes."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder.values import Entries, array_of, size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def filled(value: Any, recorded: dict[str, Any], in_place: bool = True, path: str = "") -> Any:
    """The value with those numbers wherever they fit. With `in_place`, its arrays, tensors and lists are written to."""
    leaf = recorded.get(path)
    if isinstance(value, dict):
        paths = {key: path + (key if isinstance(value, Entries) else f"[{key!r}]") for key in value}
        parts = {key: filled(part, recorded, in_place, paths[key]) for key, part in value.items()}
        value = value if in_place else value.copy()
        value.update({key: part for key, part in parts.items() if part is not value[key]})
        return value
    if isinstance(leaf, tuple):
        fits = _size(value) == size_of(leaf)
        return _from_flat(value, leaf[2] if leaf[3] is None else array_of(leaf), in_place) if fits else value
    if type(value) in (list, tuple):
        items = [filled(part, recorded, in_place, f"{path}[{index}]") for index, part in enumerate(value)]
        return _sequence(value, items, in_place)
    return value


def fill_tensor(tensor: Any, numbers: Any) -> None:
    """Autograd does not notice."""
    torch = sys.modules["torch"]
    try:
        source = torch.from_numpy(numbers if numbers.flags.writeable else numbers.copy())
    except (AttributeError, RuntimeError, TypeError):  # It is a list, or this torch was built for another numpy.
        source = torch.tensor(numbers if isinstance(numbers, list) else numbers.tolist(), dtype=tensor.dtype)
    tensor.data.copy_(source.reshape(tensor.shape))


def _size(value: Any) -> int:
    if isinstance(value, (list, tuple)):
        return sum(map(_size, value))
    if isinstance(value, (int, float)):
        return 1
    size = value.numel() if hasattr(type(value), "numel") else getattr(value, "size", -1)
    return size if isinstance(size, int) else -1


def _from_flat(value: Any, numbers: Any, in_place: bool) -> Any:
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if type(value) in (int, float, bool) or (numpy and isinstance(value, numpy.generic)):
        is_rounded = not isinstance(value, float) and "int" in type(value).__name__ and isinstance(numbers[0], float)
        return type(value)(round(numbers[0]) if is_rounded else numbers[0])
    if numpy and isinstance(value, numpy.ndarray):
        value = value if in_place and value.flags.writeable else value.copy()
        source = numpy.asarray(numbers).reshape(value.shape)
        value[...] = source.round() if source.dtype.kind == "f" != value.dtype.kind else source
    elif torch and isinstance(value, torch.Tensor):
        value = value if in_place else value.clone()
        try:
            fill_tensor(value, numbers)
        except RuntimeError:  # It is expanded, or was made in inference mode.
            return value
    elif type(value) in (list, tuple) and value:
        width = len(numbers) // len(value)
        rows = [numbers[index * width : (index + 1) * width] for index in range(len(value))]
        return _sequence(value, [_from_flat(part, row, in_place) for part, row in zip(value, rows)], in_place)
    return value


def _sequence(value: Any, items: list[Any], in_place: bool) -> Any:
    if in_place and isinstance(value, list):
        value[:] = items
        return value
    return type(value)(items)
