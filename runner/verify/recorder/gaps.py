"""Compares two recorded values, within a tolerance."""

from __future__ import annotations

from rl_migrate.runner.verify.recorder.values import array_of, size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Value = dict[str, Any]

ABSENT = "(none)"
INFINITY = float("inf")
_MOST_SHOWN = 8


class Mismatch:
    def __init__(self, path: str, old: str, new: str, gap: float = INFINITY) -> None:
        self.path, self.old, self.new, self.gap = path, old, new, gap


def gap(old: float, new: float, scale: float = 1.0) -> float:
    """Absolute up to a size of `scale`, and relative above."""
    if old == new or (old != old and new != new):
        return 0.0
    try:
        distance = abs(old - new) / max(scale, abs(old), abs(new))
    except (OverflowError, ZeroDivisionError):
        return INFINITY
    return INFINITY if distance != distance else distance


def distances(old: Any, new: Any) -> Any:
    """Between the elements of two arrays. NaN equals NaN, and is infinitely far from all else."""
    numpy = __import__("numpy")
    with numpy.errstate(all="ignore"):
        found = numpy.abs(old - new if old.dtype.kind == new.dtype.kind == "f" else old.astype("float64") - new)
        if found.size and numpy.isnan(found.max()):
            found[numpy.isnan(found)] = INFINITY
            found[(old == new) | ((old != old) & (new != new))] = 0
    return found


def largest(array: Any) -> float:
    """The size of its largest finite element."""
    numpy = __import__("numpy")
    sizes = numpy.abs(array if array.dtype.kind == "f" else array.astype("float64"))
    top = float(sizes.max()) if sizes.size else 0.0
    return top if top < INFINITY else largest(sizes[numpy.isfinite(sizes)])


def spread(old: Any, new: Any, floor: float) -> float:
    """The largest distance between two leaves, as a part of their largest number or of `floor`.

    That suits what a network gives, whose rounding goes by its large numbers. One number stands for any count of it.
    """
    if old == new:
        return 0.0
    if isinstance(old, str) or isinstance(new, str):
        return INFINITY
    sizes = size_of(old), size_of(new)
    if (sizes[0] != sizes[1] and 1 not in sizes) or 0 in sizes:
        return INFINITY if any(sizes) else 0.0
    if max(sizes) > 32:
        before, after = array_of(old), array_of(new)
        distance = float(distances(before, after).max()) / max(floor, largest(before))
    else:
        scale = max([floor, *[abs(number) for number in old[2] if abs(number) < INFINITY]])
        pairs = zip(old[2] * (max(sizes) // sizes[0]), new[2] * (max(sizes) // sizes[1]))
        distance = max([gap(first, second, scale) for first, second in pairs])
    return INFINITY if distance and old[1] and new[1] else distance


class Scales:
    def __init__(self, tolerance: float, largest_gap: float = 0.0, is_exact: bool = True) -> None:
        self.tolerance, self.is_exact = tolerance, is_exact
        self.largest_gap = largest_gap
        """Among the numbers that were accepted."""

    def accept(self, distance: float) -> None:
        self.largest_gap, self.is_exact = max(self.largest_gap, distance), False

    def values(self, old: Value, new: Value, common_only: bool = False) -> Mismatch | None:
        if old == new:
            return None
        paths = [path for path in old if path in new] if common_only else list({**old, **new})
        for path in paths:
            if path not in old or path not in new:
                sides = (show(old), show(new)) if path == "" else (show_leaf(old.get(path)), show_leaf(new.get(path)))
                return Mismatch(path, *sides)
            found = self._leaves(old[path], new[path])
            if found:
                found.path = path + found.path
                return found
        return None

    def _leaves(self, old: Any, new: Any) -> Mismatch | None:
        if old == new:
            return None
        if isinstance(old, str) or isinstance(new, str):
            return Mismatch("", show_leaf(old), show_leaf(new))
        if old[0] != new[0]:
            return Mismatch("", f"shape {old[0]}: {show_leaf(old)}", f"shape {new[0]}: {show_leaf(new)}")
        allowed = 0.0 if old[1] and new[1] else self.tolerance
        if old[3] is None and new[3] is None:
            before, after = old[2], new[2]
            gaps = list(map(gap, before, after))
            worst = max(gaps, default=0.0)
            index = next(index for index, size in enumerate(gaps) if size > allowed) if worst > allowed else 0
        else:
            before, after, numpy = array_of(old), array_of(new), __import__("numpy")
            sizes = numpy.fmax(numpy.fmax(numpy.abs(before.astype("float64")), numpy.abs(after.astype("float64"))), 1)
            ratios = distances(before, after) / numpy.where(numpy.isfinite(sizes), sizes, 1)
            worst, index = float(ratios.max()), int((ratios > allowed).argmax())
        if worst <= allowed:
            if worst:
                self.accept(worst)
            return None
        if len(before) <= _MOST_SHOWN:
            return Mismatch("", show_leaf(old), show_leaf(new), worst)
        return at_index(old[0], index, before, after, worst)


def at_index(shape: tuple[int, ...], index: int, old: Any, new: Any, size: float) -> Mismatch:
    """Where two flat sequences differ."""
    position: list[int] = []
    rest = index
    for length in reversed(shape):
        position.insert(0, rest % length)
        rest //= length
    return Mismatch(str(position) if position else "", show_number(old[index]), show_number(new[index]), size)


def show(value: Value) -> str:
    parts = [f"{path}: {show_leaf(leaf)}" if path else show_leaf(leaf) for path, leaf in value.items()]
    return "; ".join(parts[:3] + ["..."] * (len(parts) > 3)) or ABSENT


def show_leaf(leaf: Any) -> str:
    if leaf is None or isinstance(leaf, str):
        return ABSENT if leaf is None else leaf
    shape, _, numbers, dtype = leaf
    if dtype is not None:
        return f"an array of shape {shape}"
    shown = [*map(show_number, numbers[:_MOST_SHOWN]), *["..."] * (len(numbers) > _MOST_SHOWN)]
    return f"[{', '.join(shown)}]" if shape else shown[0]


def show_number(number: Any) -> str:
    number = number.item() if hasattr(number, "item") else number
    return repr(number) if isinstance(number, int) or float(f"{number:.9g}") == number else f"{number:.9g}"
