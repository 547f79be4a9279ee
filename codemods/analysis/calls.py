"""Reading calls and their arguments."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import Module


def call_of(module: Module, callee: ast.AST) -> ast.Call | None:
    parent = module.parent(callee)
    return parent if type(parent) is ast.Call and parent.func is callee else None


def called_method(module: Module, node: ast.AST) -> ast.Call | None:
    """The call `node.method(...)`."""
    parent = module.parent(node)
    return call_of(module, parent) if isinstance(parent, ast.Attribute) else None


def method_calls(module: Module, *names: str) -> Iterator[tuple[ast.Attribute, ast.Call]]:
    for name in names:
        yield from ((node, call) for node in module.attributes.get(name, ()) if (call := call_of(module, node)))


def keyword_of(call: ast.Call, name: str) -> ast.keyword | None:
    for keyword in call.keywords:
        if keyword.arg == name:
            return keyword
    return None


def argument(call: ast.Call, position: int | None, *names: str) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    for keyword in call.keywords:
        if keyword.arg in names:
            return keyword.value
    return None


def known_argument(call: ast.Call, position: int | None, name: str) -> ast.expr | None:
    """As `argument`, but from a `*` on no position counts."""
    is_counted = position is not None and ast.Starred not in map(type, call.args[: position + 1])
    return argument(call, position if is_counted else None, name)


def has_stars(call: ast.Call) -> bool:
    return ast.Starred in map(type, call.args) or None in [keyword.arg for keyword in call.keywords]


def literal(node: ast.AST | None) -> object:
    """A constant, or a negative number; `...` for anything else."""
    if type(node) is ast.UnaryOp and isinstance(node.op, ast.USub):
        number = literal(node.operand)
        return -number if isinstance(number, int | float) else ...
    return node.value if type(node) is ast.Constant else ...
