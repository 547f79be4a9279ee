"""Reads and writes of one key of a tensordict."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit

_READS = ("get", "get_at", "pop")
_WRITES = ("set", "set_", "set_at_")


@dataclass(frozen=True)
class Access:
    node: ast.Subscript | ast.Call
    key: ast.expr
    is_write: bool

    @property
    def head(self) -> str | None:
        """The key, or the first part of a nested one."""
        return string_of(self.key.elts[0] if isinstance(self.key, ast.Tuple) and self.key.elts else self.key)

    @property
    def is_below_next(self) -> bool:
        return self.head == "next" and isinstance(self.key, ast.Tuple) and len(self.key.elts) > 1


def access_of(module: Module, holder: ast.AST) -> Access | None:
    parent = module.parent(holder)
    if isinstance(parent, ast.Subscript) and parent.value is holder:
        return Access(parent, parent.slice, not isinstance(parent.ctx, ast.Load))
    if isinstance(parent, ast.Attribute) and parent.attr in (*_READS, *_WRITES):
        call = module.parent(parent)
        if isinstance(call, ast.Call) and call.func is parent and call.args:
            return Access(call, call.args[0], parent.attr in _WRITES)
    return None


def without_next(module: Module, key: ast.expr) -> list[Edit]:
    """`("next", k)` becomes `k`."""
    assert isinstance(key, ast.Tuple)
    first, second, *others = map(module.span, key.elts)
    if others or isinstance(key.elts[1], ast.Starred):
        is_closed = others or b"," in module.document.code[second[1] : module.span(key)[1]]
        return [Edit(first[0], second[0], ""), *([] if is_closed else [Edit(second[1], second[1], ",")])]
    start, end = module.span(key)
    return [Edit(start, second[0], ""), Edit(second[1], end, "")]
