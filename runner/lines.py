"""Gives rewritten code the line numbers of the file on disk, for tracebacks, warnings and debuggers."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

_MOST_PAIRS = 2500
"""Beyond this many pairs of lines, a changed block is matched in proportion and not by likeness."""


def tree_with_old_lines(before: bytes, after: bytes, file: str) -> tuple[ast.Module, frozenset[int]]:
    """The tree of `after`, and the lines of `before` that belong to a statement which changed."""
    old, new = before.splitlines() or [b""], after.splitlines()
    origin = [0, *(index + 1 for index in _origins(old, new)), len(old)]
    is_same = [True, *(line == old[origin[number] - 1] for number, line in enumerate(new, 1)), True]
    is_edited = [False, *(line.strip() != old[origin[number] - 1].strip() for number, line in enumerate(new, 1)), False]
    tree, changed = ast.parse(after, file), set[int]()
    nodes: list[Any] = [node for node in ast.walk(tree) if getattr(node, "end_lineno", None)]
    for first, last in (_head(node) for node in nodes if isinstance(node, ast.stmt)):
        if any(is_edited[first : last + 1]) or origin[last] - origin[first] != last - first:
            changed.update(range(origin[first], origin[last] + 1))
    for node in nodes:
        keeps_columns = is_same[node.lineno] and is_same[node.end_lineno]
        node.lineno, node.end_lineno = origin[node.lineno], origin[node.end_lineno]
        if not keeps_columns or (node.lineno == node.end_lineno and node.col_offset > node.end_col_offset):
            # A traceback underlines nothing where it would be the whole line.
            start = old[node.lineno - 1]
            node.col_offset, node.end_col_offset = len(start) - len(start.lstrip()), len(old[node.end_lineno - 1])
    return tree, frozenset(changed)


def _head(statement: ast.stmt) -> tuple[int, int]:
    """Its lines, without those of the statements inside it."""
    body = getattr(statement, "body", None)
    return statement.lineno, max(statement.lineno, body[0].lineno - 1 if body else statement.end_lineno or 0)


def _origins(old: list[bytes], new: list[bytes]) -> Iterator[int]:
    """For each new line the index of an old one. They never go down."""
    old, new = [line.strip() for line in old], [line.strip() for line in new]
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            yield from range(start, end)
        elif kind == "insert":
            yield from [max(start - 1, 0)] * (new_end - new_start)
        elif kind == "replace":
            yield from (start + each for each in _aligned(old[start:end], new[new_start:new_end]))


def _aligned(old: list[bytes], new: list[bytes]) -> list[int]:
    if len(old) == 1 or len(old) * len(new) > _MOST_PAIRS:
        return [index * len(old) // len(new) for index in range(len(new))]
    # best[i]: the highest likeness so far of a path that has not passed old line i, and that path.
    best: list[tuple[float, list[int]]] = [(0.0, [])] * len(old)
    for line in new:
        paths = [
            (score + SequenceMatcher(None, each, line).ratio(), [*path, index])
            for index, (each, (score, path)) in enumerate(zip(old, best, strict=True))
        ]
        best = [max(paths[: index + 1], key=lambda each: each[0]) for index in range(len(old))]
    return best[-1][1]
