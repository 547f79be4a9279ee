"""Finds the differences between two records, and between two releases' signatures."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.layout import OUTCOME
from rl_migrate.compat.catalogue.required import required_arguments
from tools.sweep.programs import Program
from tools.sweep.sides import Record
from tools.sweep.stack import Stack
from tools.sweep.suites import TORCHRL

ABORTED = "(case)"
_DIED = {"error": ["Crash"], "text": "the process died or took too long", "lines": []}


@dataclass(frozen=True)
class Difference:
    title: str
    place: str
    """An observation's label, and the path into its value."""
    kind: str
    detail: str
    flag: str = ""
    lines: tuple[int, ...] = ()
    """Of the program, where it raised."""
    suite: str = TORCHRL.name

    def __str__(self) -> str:
        return f"{self.title} {self.place}:{self.kind}" + (f" [{self.flag}]" if self.flag else "")


def differences(program: Program, old: Record, new: Record, stack: Stack) -> Iterator[Difference]:
    """A case with a flag gives only those that the plain case does not have."""
    plain: set[tuple[str, str]] = set()
    for number, flag in enumerate(program.flags):
        before, after = (each.get(f"case_{number}", {"steps": {ABORTED: _DIED}})["steps"] for each in (old, new))
        for found in _of_case(program.title, before, after, stack):
            if (found.place, found.kind) not in plain:
                yield replace(found, flag=flag, suite=stack.suite.name)
            if not flag:
                plain.add((found.place, found.kind))


def _of_case(title: str, old: dict[str, Any], new: dict[str, Any], stack: Stack) -> Iterator[Difference]:
    for label, before in old.items():
        if "error" in before and not before.get("is_wanted"):
            continue  # No working program made this call.
        after = new.get(label) or new.get(ABORTED)
        if after is None:
            yield Difference(title, label, "lost", "the observation was not reached")
        elif "error" in after and (label not in new or "error" not in before):
            text = f"{after['error'][0]}: {after['text']}"
            yield Difference(title, label if label in new else ABORTED, "raises", text, lines=tuple(after["lines"]))
            if label not in new:
                return
        elif "error" in before:
            if before["error"][0] not in after.get("error", ()):
                yield Difference(title, label, "error", f"{before['error'][0]} -> {after.get('error', ['none'])[0]}")
        else:
            paths = _in_new_layout(before["paths"], after["paths"], stack)
            for path, kind, detail in _of_value(paths, after["paths"], 1e-6 if stack.suite.is_exact else 1e-4):
                yield Difference(title, label + path, kind, detail)
            if before["random"] != after["random"]:
                yield Difference(title, label, "random", "other random numbers were used")


def _in_new_layout(old: dict[str, Any], new: dict[str, Any], stack: Stack) -> dict[str, Any]:
    """The key rules move these entries. A whole tensordict is compared entry by entry, wherever each went."""
    if stack.suite is not TORCHRL or stack.release >= OUTCOME.changed:
        return old
    moved = {path: re.sub(r"/(?:next_|(?=(reward|done)$))", "/next/", path, count=1) for path in old}
    found = {moved[path] if moved[path] in new and moved[path] not in old else path: old[path] for path in old}
    return {path: each for path, each in new.items() if path.endswith("/next")} | found


def _of_value(old: dict[str, Any], new: dict[str, Any], tolerance: float) -> Iterator[tuple[str, str, str]]:
    closed: list[str] = []
    for path in sorted(old.keys() | new.keys()):
        if path.startswith(tuple(closed)):
            continue
        if path not in old or path not in new:
            closed.append(f"{path}/")
            yield path, "lost" if path in old else "added", _short(old.get(path) or new[path])
            continue
        for field in ("type", "shape", "class", "dtype", "value", "order", "gradient"):
            if field in old[path].keys() & new[path] and not _is_equal(old[path][field], new[path][field], tolerance):
                yield path, field, f"{_short(old[path][field])} -> {_short(new[path][field])}"
                if field == "type":
                    closed.append(f"{path}/")
                if field in ("type", "shape"):
                    break


def _is_equal(old: object, new: object, tolerance: float) -> bool:
    if isinstance(old, list) and isinstance(new, list) and any(isinstance(each, str) for each in (*old, *new)):
        return [each for each in old if each in new] == [each for each in new if each in old]  # The order of keys.
    if not isinstance(old, list) or not isinstance(new, list) or len(old) != len(new):
        return old == new
    return all(
        math.isclose(first, second, rel_tol=tolerance, abs_tol=tolerance / 10)
        or (math.isnan(first) and math.isnan(second))
        for first, second in zip(old, new, strict=True)
    )


def _short(value: object) -> str:
    return re.sub(r"(\.\d{4})\d+", r"\1", str(value))[:110]


def newly_required(old: Stack, new: Stack) -> Iterator[Difference]:
    """Arguments that a call must now give, and that no `required`, `default` or `keyword` row supplies."""
    for name, entry in old.names.items():
        today = new.names.get(old.name_today(name), {"signatures": {}})["signatures"]
        for method, before in entry["signatures"].items():
            supplied = {
                row.new
                for row in catalogue.keyword_changes(entry["path"], method or None)
                if row.old in before["required"]
            }
            supplied |= {row.keyword for row in required_arguments(entry["path"]) if not method}
            supplied |= {row.keyword for row in catalogue.default_changes(entry["path"], method or None)}
            for each in today.get(method, {"required": []})["required"][len(before["required"]) :]:
                if each not in supplied and each not in before["required"] and before["names"][1:]:
                    yield Difference(f"{name}.signature", f"{method or '__init__'}/{each}", "required", "")
