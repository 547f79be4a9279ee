"""Which of the migration's edits the new side ran. An edit is a statement that was changed, added or deleted."""

from __future__ import annotations

import ast
import copy
import posixpath
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from rl_migrate.runner.notebook_kernel import MAGICS
from rl_migrate.runner.verify.tree_diff import ChangedFile, script_of

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)


@dataclass(frozen=True)
class Edit:
    path: str
    line: int
    """In the new file. In a notebook, that of its script."""
    code: str
    watched_path: str
    watched: frozenset[int]
    """It ran if one of these lines did."""
    is_deletion: bool = False
    shares_line: bool = False
    """With the condition or `def` that it stands under, so that the line may run without it."""


@dataclass(frozen=True)
class Coverage:
    ran: list[Edit] = field(default_factory=list)
    missed: list[Edit] = field(default_factory=list)
    unsure: list[Edit] = field(default_factory=list)
    untraced: list[str] = field(default_factory=list)
    """Changed files of which Python runs no line: configurations, and code that does not parse."""

    @property
    def total(self) -> int:
        return len(self.ran) + len(self.missed) + len(self.unsure)


class Edits:
    def __init__(self, files: Iterable[ChangedFile]) -> None:
        self._edits: list[Edit] = []
        self._untraced: list[str] = []
        for file in files:
            if file.new is None or file.lists_dependencies or file.path.endswith(".pyi"):
                continue
            try:
                if file.is_configuration:
                    self._untraced.append(file.path)
                else:
                    self._edits += _in_notebook(file) if file.is_notebook else _in_module(file.path, file.old, file.new)
            except (SyntaxError, ValueError, RecursionError):
                self._untraced.append(file.path)

    def watched(self) -> dict[str, set[int]]:
        lines: dict[str, set[int]] = {}
        for edit in self._edits:
            lines.setdefault(edit.watched_path, set()).update(edit.watched)
        return lines

    def coverage(self, executed: Mapping[str, Collection[int]]) -> Coverage:
        result = Coverage(untraced=self._untraced)
        for edit in self._edits:
            was_reached = not edit.watched.isdisjoint(executed.get(edit.watched_path, ()))
            (result.missed if not was_reached else result.unsure if edit.shares_line else result.ran).append(edit)
        return result


@dataclass(frozen=True, eq=False)
class _Statement:
    """A simple statement, or the head of a compound one."""

    node: Any
    parent: _Statement | None
    block: str
    lines: range

    @cached_property
    def key(self) -> tuple[str, ...]:
        """The same in both trees unless it was changed, or moved to another block. Layout and comments do not count."""
        head = copy.copy(self.node)
        vars(head).update({name: [] for name in _BLOCKS if hasattr(head, name)})
        blocks = (f"{type(outer.parent.node).__name__}.{outer.block}" for outer in self.nesting() if outer.parent)
        return (ast.dump(head), *blocks)

    def nesting(self) -> Iterator[_Statement]:
        statement: _Statement | None = self
        while statement is not None:
            yield statement
            statement = statement.parent


def _in_notebook(file: ChangedFile) -> list[Edit]:
    old, new = script_of(file.old), script_of(file.new)
    edits = _in_module(file.path, None if file.old is None else old.cells.text, new.cells.text)
    for name, module in new.written.items():
        path = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), name))
        found = _in_module(path, old.written[name].text if name in old.written else None, module.text)
        edits += [replace(edit, path=file.path, line=module.lines[edit.line - 1]) for edit in found]
    return sorted(edits, key=lambda edit: edit.line)


def _in_module(path: str, old_code: str | bytes | None, new_code: str | bytes) -> list[Edit]:
    new = _parsed(new_code)
    try:
        old = _parsed(old_code or "")
    except (SyntaxError, ValueError):  # It was written for an older Python.
        old = []

    def edit(statement: _Statement, watched: Iterable[int], **marks: bool) -> Edit:
        return Edit(path, statement.lines[0], _shown(statement), path, frozenset(watched), **marks)

    if old_code is None:  # A new module is one edit, however many of its helpers the project needs.
        return [edit(first, _work_of(new)) for first in new[:1]]
    old_keys, new_keys = [found.key for found in old], [found.key for found in new]
    opcodes = SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes()
    kept = {old[i + n]: new[j + n] for kind, i, end, j, _ in opcodes if kind == "equal" for n in range(end - i)}
    old_names = {found.node.name for found in old if isinstance(found.node, _DEFINITIONS)}
    edits = []
    for kind, start, end, new_start, new_end in opcodes:
        counted: set[_Statement] = set()
        for statement in new[new_start:new_end] if kind != "equal" else ():
            if counted.intersection(statement.nesting()):
                continue
            if isinstance(statement.node, _DEFINITIONS) and statement.node.name not in old_names:
                counted.add(statement)  # So is a new function or class.
                edits.append(edit(statement, _work_of([found for found in new if statement in found.nesting()])))
            else:
                edits.append(edit(statement, statement.lines, shares_line=_shares_line(statement)))
        for gone in _deleted(old[start:end], new[new_start:new_end]) if kind != "equal" else ():
            if near := _neighbour(gone, old, kept) or next(iter(new[max(new_start - 1, 0) :]), None):
                edits.append(replace(edit(near, near.lines, is_deletion=True), code=_shown(gone)))
    return edits


def _parsed(code: str | bytes) -> list[_Statement]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(_statements(ast.parse(code), None))


def _statements(node: Any, parent: _Statement | None) -> Iterator[_Statement]:
    for block in _BLOCKS:
        if block == "body" and isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            continue
        for child in filter(_runs, getattr(node, block, ())):
            yield (statement := _Statement(child, parent, block, _head_lines(child)))
            yield from _statements(child, statement)


def _runs(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Global() | ast.Nonlocal() | ast.AnnAssign(value=None):
            return False
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner)))):
            return owner != MAGICS
    return True


def _head_lines(node: Any) -> range:
    parts = [*getattr(node, "decorator_list", ()), node.pattern if isinstance(node, ast.match_case) else node]
    first = min(part.lineno for part in parts)
    if not (inner := getattr(node, "body", None) or [case.pattern for case in getattr(node, "cases", ())]):
        return range(first, node.end_lineno + 1)
    body_start = min(part.lineno for part in [inner[0], *getattr(inner[0], "decorator_list", ())])
    return range(first, max(parts[-1].lineno + 1, body_start))


def _shares_line(statement: _Statement) -> bool:
    parent = statement.parent
    is_conditional = parent is not None and not isinstance(parent.node, ast.With | ast.Try | ast.ClassDef)
    return is_conditional and parent is not None and statement.lines[0] in parent.lines


def _work_of(statements: Sequence[_Statement]) -> list[int]:
    """The lines of the functions' bodies among them. If there are none, all lines."""
    inner = [found for found in statements if found.parent and isinstance(found.parent.node, _FUNCTIONS)]
    inner = [found for found in inner if found.parent in statements]
    return [line for found in inner or statements for line in found.lines]


def _deleted(old: Sequence[_Statement], new: Sequence[_Statement]) -> list[_Statement]:
    """The outermost of `old`, unless it was only moved, or one of `new` has taken its place in such a block."""
    heads, places = {found.key[0] for found in new}, {found.key[1:] for found in new}
    return [
        found for found in old if found.parent not in old and found.key[0] not in heads and found.key[1:] not in places
    ]


def _neighbour(gone: _Statement, old: Sequence[_Statement], kept: Mapping[_Statement, _Statement]) -> _Statement | None:
    """The statement that shows whether a run came to where one was deleted: the next in its block, else the last."""
    block = [found for found in old if found.parent is gone.parent and found.block == gone.block]
    place = block.index(gone)
    return next((kept[found] for found in [*block[place:], *reversed(block[:place])] if found in kept), None)


def _shown(statement: _Statement) -> str:
    node = copy.copy(statement.node)
    vars(node).update({"decorator_list": []})
    return ast.unparse(node).strip().partition("\n")[0]
