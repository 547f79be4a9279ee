"""The calls that a tensor has come through."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context

_MAX_STEPS = 40


def made_through(
    context: Context, node: ast.expr, goes_on: Callable[[Module, ast.expr], bool]
) -> Iterator[tuple[Module, ast.expr]]:
    """What made the value, and what made the operands of each of those for which `goes_on` holds."""
    pending, seen = [(context.module, node)], set[ast.AST]()
    while pending and len(seen) < _MAX_STEPS:
        module, value = pending.pop()
        made = [(each.module, each.node) for each in context.graph.known_origins(module, value)]
        for where, origin in [(module, value), *made]:
            if isinstance(origin, ast.expr) and origin not in seen:
                seen.add(origin)
                yield where, origin
                if goes_on(where, origin):
                    pending += [(where, operand) for operand in _operands(context, where, origin)]


def spellings(context: Context, node: ast.expr) -> list[ast.expr]:
    """The expression, and what was assigned to it if it is a variable."""
    bindings = context.names.bindings(context.module, node) if isinstance(node, ast.Name) else ()
    statements = (context.module.parent(binding.node) for binding in bindings if binding)
    return [node, *(statement.value for statement in statements if isinstance(statement, ast.Assign))]


def _operands(context: Context, module: Module, node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Call(ast.Attribute(receiver) as callee, arguments) if not context.names.path(module, callee):
            return [receiver, *arguments[:1]]
        case ast.Call(_, arguments):
            return arguments[:1]
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.UnaryOp(_, operand) | ast.Subscript(operand) | ast.Attribute(operand, "data"):
            return [operand]
    return []
