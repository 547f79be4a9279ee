"""The iterables that are not sequences."""

from __future__ import annotations

import ast
from typing import Literal

from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.sources import Source
from rl_migrate.codemods.rules.base import Context

Iterable = Literal["generator", "iterator", "keys", "values", "set", "other"]
_MADE_BY: dict[str | None, Iterable] = {
    **dict.fromkeys(("builtins.zip", "builtins.map", "builtins.filter", "builtins.reversed"), "iterator"),
    **dict.fromkeys(("builtins.set", "builtins.frozenset"), "set"),
}
_VIEWS: dict[str, Iterable] = {"keys": "keys", "items": "keys", "values": "values"}


def kinds_of(context: Context, node: ast.expr) -> set[Iterable]:
    """`keys` also stands for a dict's items, which are a set as well."""
    return {_kind(context, each, 0) for each in arrays_of(context).sources.of(context.module, node)}


def _kind(context: Context, source: Source | None, depth: int) -> Iterable:
    if source is None or source.item is not None:
        return "other"
    node, sources = source.node, arrays_of(context).sources
    if isinstance(node, ast.GeneratorExp):
        return "generator"
    if isinstance(node, ast.Set | ast.SetComp):
        return "set"
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub | ast.BitAnd | ast.BitOr) and depth < 4:
        left = {_kind(context, each, depth + 1) for each in sources.of(source.module, node.left)}
        return "set" if left and left <= {"set", "keys"} else "other"
    if not isinstance(node, ast.Call):
        return "other"
    if isinstance(node.func, ast.Attribute) and node.func.attr in _VIEWS and not node.args:
        return _VIEWS[node.func.attr]
    return _MADE_BY.get(context.names.path(source.module, node.func), "other")
