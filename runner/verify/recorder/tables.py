"""Compares what a script learns without an optimizer: the arrays, tensors and dictionaries of numbers that it changes.

They are found by name in the script's frames and objects: before each of the first steps, then ever more rarely, and at
the end. Only entries that have changed count, so what `numpy.empty` left in an array does not.
"""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places
from rl_migrate.runner.verify.recorder.files import Reader
from rl_migrate.runner.verify.recorder.filling import filled
from rl_migrate.runner.verify.recorder.gaps import Mismatch, Scales, at_index, distances, gap, largest, show_leaf
from rl_migrate.runner.verify.recorder.journal import names_in, tallied
from rl_migrate.runner.verify.recorder.kinds import kind_of
from rl_migrate.runner.verify.recorder.settings import LEADER, TOLERANCE
from rl_migrate.runner.verify.recorder.values import Entries, array_of, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.journal import Journal, Line

_LARGEST_ARRAY, _MOST_ENTRIES, _MOST_TABLES, _DEEPEST = 2_000_000, 100_000, 200, 3
_modules: list[Any] = [0, []]
"""The count of all modules at the last look, and the script's own among them."""


class _Tables:
    def __init__(self) -> None:
        self.last_step = self.next_step = 0
        self.live: dict[str, Any] = {}
        self.values: dict[str, Any] = {}
        self.old_values: dict[str, Any] = {}
        self.parted: set[str] = set()
        self.reader: Reader | None = None
        self.line: Line = None


def look(journal: Journal, frame: FrameType | None, is_last: bool = False) -> None:
    tables = journal.part(_Tables)
    if journal.is_idle or (journal.steps < tables.next_step and not is_last) or (is_last and not journal.steps):
        return
    tables.next_step = journal.steps + 1 + journal.steps // 16
    if tallied("optimizers"):  # Its gradients tell more, and the arrays would be replay buffers.
        return
    was_muted, journal.is_muted = journal.is_muted, True
    try:
        _look(journal, tables, frame, is_last)
    finally:
        journal.is_muted = was_muted


def _look(journal: Journal, tables: _Tables, frame: FrameType | None, is_last: bool) -> None:
    live = {**(tables.live if is_last else {}), **_found(frame)}
    # A dictionary or a list that is made anew, as an info is, is no table.
    kept = {name: table for name, table in live.items() if table is tables.live.get(name) or hasattr(table, "shape")}
    values = {name: encode(_entries(table)) for name, table in live.items()}
    changed = {name: value for name, value in values.items() if value != tables.values.get(name)}
    moment, tables.line = -1 if is_last else journal.steps, places.own_line(frame) or tables.line
    if not LEADER:
        journal.write("tables", (moment, tables.line, changed, list(kept)), compresses=True)
    else:
        tables.reader = tables.reader or Reader(journal.leaders_file("tables"))
        record = tables.reader.read()
        if record and record[0] == moment:
            old_values = {**tables.old_values, **record[2]}
            for name in kept:
                is_known = name in tables.values and name in tables.old_values and name in record[3]
                if is_known and (name in changed or name in record[2]) and name not in tables.parted:
                    _compare(journal, tables, name, live[name], (old_values[name], values[name]), record[1])
            tables.old_values = old_values
    tables.live, tables.values, tables.last_step = live, values, journal.steps


def _compare(journal: Journal, tables: _Tables, name: str, table: Any, values: tuple[Any, Any], line: Line) -> None:
    found = None if values[0] == values[1] else _mismatch(*values, tables.old_values[name], tables.values[name])
    if found:
        tables.parted.add(name)
        # The looks grow rare, so the change lies somewhere since the last.
        hint = (
            (f"it still agreed after step {tables.last_step}", None) if journal.steps > tables.last_step + 1 else None
        )
        journal.find(f"`{name}`", found, (line, tables.line), "soft", subject=name, is_between=True, hint=hint)
        return
    if table is tables.live.get(name):
        journal.remark("table", name)
    if values[0] != values[1] and _is_near(*values):
        journal.scales.accept(0.0)
        filled(_entries(table), values[0])


def _is_near(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return Scales(10 * TOLERANCE).values(old, new) is None


def _mismatch(old: Any, new: Any, old_before: Any, new_before: Any) -> Mismatch | None:
    """A gap counts by the size of the change, so that a small learning rate hides nothing."""
    for path, leaf in old.items():
        twin = new.get(path)
        if leaf == twin or not isinstance(leaf, tuple) or not isinstance(twin, tuple) or leaf[0] != twin[0]:
            continue
        pairs = ((leaf, old_before.get(path)), (twin, new_before.get(path)))
        earlier = [before if isinstance(before, tuple) and before[0] == leaf[0] else None for _, before in pairs]
        found = (_in_lists if leaf[3] is None and twin[3] is None else _in_arrays)(leaf, twin, earlier)
        if found:
            found.path = path + found.path
            return found
    # Keys may be spelled otherwise, and reading a defaultdict adds one. So only their number is compared.
    used = [[path for path, leaf in side.items() if leaf[3:] == (None,) and any(leaf[2])] for side in (old, new)]
    if old.keys() != new.keys() and len(used[0]) != len(used[1]):
        path = min(set(used[0]).symmetric_difference(used[1]))
        return Mismatch(path, show_leaf(old.get(path)), show_leaf(new.get(path)))
    return None


def _in_lists(old: Any, new: Any, earlier: list[Any]) -> Mismatch | None:
    starts = [[0.0] * len(old[2]) if leaf is None else leaf[2] for leaf in earlier]
    rows = [row for row in enumerate(zip(old[2], new[2], *starts)) if gap(row[1][0], row[1][2]) or gap(*row[1][1::2])]
    change = max([min(abs(row[0] - row[2]), max(abs(row[0]), abs(row[1]), 1)) for _, row in rows], default=0.0)
    for index, (before, after, _, _) in rows:
        if gap(before, after) and not abs(before - after) <= TOLERANCE * (100 * change + 0.1 * abs(before)):
            return at_index(old[0], index, old[2], new[2], gap(before, after))
    return None


def _in_arrays(old: Any, new: Any, earlier: list[Any]) -> Mismatch | None:
    before, after = array_of(old), array_of(new)
    starts = [before * 0 if leaf is None else array_of(leaf) for leaf in earlier]
    moves = distances(before, starts[0])
    (indices,) = ((moves > 0) | (distances(after, starts[1]) > 0)).nonzero()
    change = min(largest(moves), max(largest(before[indices]), 1))
    apart = distances(before[indices], after[indices])
    wrong = indices[(apart > 0) & ~(apart <= TOLERANCE * (100 * change + 0.1 * abs(before[indices])))]
    if not wrong.size:
        return None
    index = int(wrong[0])
    return at_index(old[0], index, before, after, gap(float(before[index]), float(after[index])))


def _found(frame: FrameType | None) -> dict[str, Any]:
    found: dict[str, Any] = {}
    seen: set[int] = set()
    scopes = [] if frame else [vars(sys.modules["__main__"])]
    while frame is not None:
        if places.is_own(frame):
            scopes[:0] = [frame.f_globals, frame.f_locals]
        frame = frame.f_back
    for names in scopes:  # The outermost name of an object is the most lasting.
        for name, value in _named(names):
            _search(name, value, 0, found, seen)
    # Then the modules that are not on the stack, as an agent's is not while the env steps.
    seen.update(map(id, found.values()))
    for module, names in _own_modules():
        for name, value in _named(names) if not any(names is scope for scope in scopes) else ():
            _search(f"{module}.{name}", value, 0, found, seen)
    return found


def _named(names: Any) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in list(names.items()) if isinstance(name, str) and name[:2] != "__"]


def _own_modules() -> list[tuple[str, dict[str, Any]]]:
    if _modules[0] != len(sys.modules):
        spaces = [(name, names_in(module)) for name, module in list(sys.modules.items()) if name[:2] != "__"]
        files = [(name, names, names.get("__file__")) for name, names in spaces]
        own = [(name, names) for name, names, file in files if isinstance(file, str) and places.is_in_tree(file, name)]
        _modules[:] = len(sys.modules), own
    found: list[tuple[str, dict[str, Any]]] = _modules[1]
    return found


def _search(name: str, value: Any, depth: int, found: dict[str, Any], seen: set[int]) -> None:
    if id(value) in seen or len(found) >= _MOST_TABLES or name in found:
        return
    if _is_table(value, 0):
        found[name] = value
    elif depth < _DEEPEST:
        seen.add(id(value))
        for suffix, part in _parts(value):
            _search(name + suffix, part, depth + 1, found, seen)


def _parts(value: Any) -> list[tuple[str, Any]]:
    torch, cls = sys.modules.get("torch"), type(value)
    if torch and issubclass(cls, torch.nn.Module):
        return [(f".{name}", part) for name, part in value.named_parameters()]
    if cls in (list, tuple) and len(value) <= 16:
        return [(f"[{index}]", part) for index, part in enumerate(value) if places.is_own_object(part)]
    if cls is dict and len(value) <= 16:
        return [(f"[{_key(key)}]", part) for key, part in list(value.items()) if places.is_own_object(part)]
    if cls is type and places.is_own_class(value):
        return [(f".{name}", part) for name, part in _named(vars(value))]
    is_searched = places.is_own_object(value) and kind_of(value) in ("", "duck", "thread", "process")
    is_searched = is_searched or cls.__name__ == "SimpleNamespace"
    return [(f".{name}", part) for name, part in list(getattr(value, "__dict__", {}).items())] if is_searched else []


def _is_table(value: Any, depth: int) -> bool:
    numpy, torch, cls = sys.modules.get("numpy"), sys.modules.get("torch"), type(value)
    if numpy and cls is numpy.ndarray:
        return bool(value.dtype.kind == "f" and 0 < value.size <= _LARGEST_ARRAY)
    if torch and cls in (torch.Tensor, torch.nn.Parameter):
        return bool(value.dtype.is_floating_point and 0 < value.numel() <= _LARGEST_ARRAY)
    if cls.__name__ == "DataFrame" and cls.__module__.startswith("pandas"):
        return bool(0 < value.size <= _LARGEST_ARRAY and value.values.dtype.kind == "f")
    if not issubclass(cls, (dict, list)):
        return depth > 0 and (issubclass(cls, (int, float)) or bool(numpy and issubclass(cls, numpy.floating)))
    if depth > _DEEPEST or len(value) > _MOST_ENTRIES:
        return False
    if not value:
        return issubclass(cls, dict)
    parts = list(value.values()) if issubclass(cls, dict) else value
    is_history = issubclass(cls, list) and not depth and hasattr(parts[0], "shape") and bool(parts[0].shape)
    return not is_history and _is_table(parts[0], depth + 1) and _is_table(parts[-1], depth + 1)


def _entries(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    return Entries({f"[{_key(key)}]": _entries(part) for key, part in list(table.items())})


def _key(key: Any) -> str:
    """Alike for a number of Python, of numpy and of either width."""
    if isinstance(key, tuple):
        return "(" + ", ".join(map(_key, key)) + ")"
    if isinstance(key, (str, bytes)):
        return repr(key)
    return f"{float(key):.10g}" if hasattr(key, "__float__") else f"<{type(key).__name__} {getattr(key, 'name', '')}>"
