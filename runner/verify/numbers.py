"""Compares two recorded values, within a tolerance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from rl_migrate.runner.verify.recorder.values import SAMPLES
from rl_migrate.runner.verify.trace import Leaf, Value

ABSENT = "(none)"
_MOST_SHOWN = 8


class Mismatch(NamedTuple):
    path: str
    old: str
    new: str
    gap: float = math.inf


def gap(old: float, new: float) -> float:
    """Absolute up to a size of 1, and relative above."""
    if old == new or (old != old and new != new):
        return 0.0
    try:
        distance = abs(old - new) / max(1.0, abs(old), abs(new))
    except OverflowError:
        return math.inf
    return math.inf if math.isnan(distance) else distance


@dataclass
class Scales:
    tolerance: float
    largest_gap: float = 0.0
    """Among the numbers that were accepted."""
    is_exact: bool = True

    def accept(self, distance: float) -> None:
        self.largest_gap, self.is_exact = max(self.largest_gap, distance), False

    def values(self, old: Value, new: Value, *, common_only: bool = False) -> Mismatch | None:
        if old == new:
            return None
        paths = [path for path in old if path in new] if common_only else list({**old, **new})
        for path in paths:
            if path not in old or path not in new:
                return Mismatch("", show(old), show(new)) if path == "" else Mismatch(path, *_sides(old, new, path))
            if found := self._leaves(old[path], new[path]):
                return found._replace(path=path + found.path)
        return None

    def parameters(self, old: Value, new: Value) -> Mismatch | None:
        """Releases of TorchRL list a loss's parameters in different orders."""
        if (in_order := self.values(old, new)) is None:
            return None
        unmatched = dict(new)
        for path, leaf in old.items():
            twin = next((other for other in unmatched if not self._leaves(leaf, unmatched[other])), None)
            if twin is None:
                alike = [other for other in (path, *unmatched) if other in unmatched and unmatched[other][0] == leaf[0]]
                return self.values({path: leaf}, {path: unmatched[alike[0]]}) if alike else in_order
            del unmatched[twin]
        return self.values({}, unmatched)

    def _leaves(self, old: Leaf, new: Leaf) -> Mismatch | None:
        if isinstance(old, str) or isinstance(new, str):
            return None if old == new else Mismatch("", _show_leaf(old), _show_leaf(new))
        (shape, is_whole, numbers, checksum), (new_shape, new_is_whole, new_numbers, new_checksum) = old, new
        if shape != new_shape:
            return Mismatch("", f"shape {shape}: {_show_leaf(old)}", f"shape {new_shape}: {_show_leaf(new)}")
        if checksum == new_checksum and (checksum is not None or numbers == new_numbers):
            return None
        allowed = 0.0 if is_whole and new_is_whole else self.tolerance
        gaps = list(map(gap, numbers, new_numbers))
        index = next((index for index, each in enumerate(gaps) if each > allowed), None)
        if index is not None and len(numbers) <= _MOST_SHOWN:
            return Mismatch("", _show_leaf(old), _show_leaf(new), max(gaps))
        if index is not None:
            where = _position(shape, index, checksum is not None)
            return Mismatch(where, _show_number(numbers[index]), _show_number(new_numbers[index]), max(gaps))
        if checksum != new_checksum and not allowed:
            return Mismatch("", f"checksum {checksum:08x}", f"checksum {new_checksum:08x}")
        if checksum != new_checksum or any(gaps):
            self.accept(max(gaps))
        return None


def _sides(old: Value, new: Value, path: str) -> tuple[str, str]:
    return _show_leaf(old.get(path)), _show_leaf(new.get(path))


def _position(shape: tuple[int, ...], index: int, is_summary: bool) -> str:
    size = math.prod(shape)
    if is_summary and index >= SAMPLES:
        start, end = ((index - SAMPLES + each) * size // SAMPLES for each in (0, 1))
        return f", mean of elements {start} to {end - 1}"
    index = index * size // SAMPLES if is_summary else index
    return str([index // math.prod(shape[axis + 1 :]) % length for axis, length in enumerate(shape)])


def show(value: Value) -> str:
    parts = [f"{path}: {_show_leaf(leaf)}" if path else _show_leaf(leaf) for path, leaf in value.items()]
    return "; ".join(parts[:3] + ["..."] * (len(parts) > 3)) or ABSENT


def _show_leaf(leaf: Leaf | None) -> str:
    if leaf is None or isinstance(leaf, str):
        return ABSENT if leaf is None else leaf
    shape, _, numbers, checksum = leaf
    if checksum is not None:
        return f"an array of shape {shape}"
    shown = [*map(_show_number, numbers[:_MOST_SHOWN]), *["..."] * (len(numbers) > _MOST_SHOWN)]
    return f"[{', '.join(shown)}]" if shape else shown[0]


def _show_number(number: float) -> str:
    return repr(number) if isinstance(number, int) or float(f"{number:.9g}") == number else f"{number:.9g}"
