"""The iterables that are not sequences."""

from __future__ import annotations

import ast
from typing import Literal

from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.names import Unknown
from rl_migrate.codemods.rules.base import Context

Iterable = Literal["generator", "iterator", "keys", "values", "set", "sequence", "unknown"]
_MADE_BY: dict[str | None, Iterable] = {
    **dict.fromkeys(("builtins.zip", "builtins.map", "builtins.filter", "builtins.reversed"), "iterator"),
    **dict.fromkeys(("builtins.set", "builtins.frozenset"), "set"),
}
_GIVE_SEQUENCES = ("numpy.", "torch.", "builtins.list", "builtins.tuple", "builtins.sorted", "collections.deque")
_VIEWS: dict[str, Iterable] = {"keys": "keys", "items": "keys", "values": "values"}


def kinds_of(context: Context, node: ast.expr) -> set[Iterable]:
    """`keys` also stands for a dict's items, which are a set as well."""
    return {_kind(context, each, 0) for each in context.graph.origins(context.module, node)}


def _kind(context: Context, source: Origin | Unknown, depth: int) -> Iterable:
    if not isinstance(source, Origin):
        return "unknown"
    if source.items:
        return _VIEWS.get(str(source.items[-1]).removesuffix("()"), "unknown")
    node, graph = source.node, context.graph
    if isinstance(node, ast.GeneratorExp):
        return "generator"
    if isinstance(node, ast.Set | ast.SetComp):
        return "set"
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub | ast.BitAnd | ast.BitOr) and depth < 4:
        left = {_kind(context, each, depth + 1) for each in graph.origins(source.module, node.left)}
        return "set" if left and left <= {"set", "keys"} else "unknown"
    if isinstance(node, ast.List | ast.ListComp | ast.Tuple | ast.BinOp | ast.AugAssign | ast.Constant | ast.arg):
        return "sequence"
    if not isinstance(node, ast.Call):
        return "sequence" if isinstance(getattr(node, "slice", None), ast.Slice) else "unknown"
    if isinstance(node.func, ast.Attribute) and node.func.attr in _VIEWS and not node.args:
        return _VIEWS[node.func.attr]
    path = context.names.path(source.module, node.func) or ""
    return _MADE_BY.get(path, "sequence" if path.startswith(_GIVE_SEQUENCES) else "unknown")
