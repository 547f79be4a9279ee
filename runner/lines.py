"""Gives rewritten code the line numbers of the file on disk, for tracebacks, warnings and debuggers."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from rl_migrate.codemods.project.reserved import with_stand_ins
from rl_migrate.shims._core.legacy import ANY_KEY, WrittenKeys

_MOST_PAIRS = 2500
"""Beyond this many pairs of lines, a changed block is matched in proportion and not by likeness."""


def tree_with_old_lines(before: bytes, after: bytes, file: str) -> tuple[ast.Module, WrittenKeys]:
    """The tree of `after`, and for each line of a statement of `before` that changed, the keys that are new in it."""
    old, new = before.splitlines() or [b""], after.splitlines()
    origin = [0, *(index + 1 for index in _origins(old, new)), len(old)]
    is_same = [True, *(line == old[origin[number] - 1] for number, line in enumerate(new, 1)), True]
    is_edited = [False, *(line.strip() != old[origin[number] - 1].strip() for number, line in enumerate(new, 1)), False]
    tree, changed = ast.parse(after, file), set[range]()
    nodes: list[Any] = [node for node in ast.walk(tree) if getattr(node, "end_lineno", None)]
    for first, last in (_head(node) for node in nodes if isinstance(node, ast.stmt)):
        if any(is_edited[first : last + 1]) or origin[last] - origin[first] != last - first:
            changed.add(range(origin[first], origin[last] + 1))
    for node in nodes:
        keeps_columns = is_same[node.lineno] and is_same[node.end_lineno]
        node.lineno, node.end_lineno = origin[node.lineno], origin[node.end_lineno]
        if not keeps_columns or (node.lineno == node.end_lineno and node.col_offset > node.end_col_offset):
            # A traceback underlines nothing where it would be the whole line.
            start = old[node.lineno - 1]
            node.col_offset, node.end_col_offset = len(start) - len(start.lstrip()), len(old[node.end_lineno - 1])
    was, now = _keys_by_line(ast.parse(with_stand_ins(before), file)), _keys_by_line(tree)
    written: dict[int, frozenset[object]] = {}
    for lines in changed:
        old_keys, new_keys = (Counter(key for line in lines for key in keys[line]) for keys in (was, now))
        added = {ANY_KEY if isinstance(key, bytes) else key for key in new_keys - old_keys}
        written |= {line: written.get(line, frozenset()) | added for line in lines}
    return tree, written


def _keys_by_line(tree: ast.AST) -> defaultdict[int, list[object]]:
    """Every string and tuple of strings. A key that is computed is given as the bytes of its code."""
    found: defaultdict[int, list[object]] = defaultdict(list)
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.expr) and (key := _literal_key(node)) is not None:
            found[node.lineno].append(key)
            continue
        match node:
            case ast.Subscript(slice=index) | ast.Call(ast.Attribute(attr="get" | "set" | "pop"), [index, *_]):
                if _literal_key(index) is None and not isinstance(index, ast.Constant | ast.Slice):
                    found[index.lineno].append(ast.dump(index).encode())
        pending += ast.iter_child_nodes(node)
    return found


def _literal_key(node: ast.expr) -> object:
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    texts = tuple(each.value for each in parts if isinstance(each, ast.Constant) and isinstance(each.value, str))
    return None if len(texts) < len(parts) else texts if isinstance(node, ast.Tuple) else texts[0]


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
