"""Small questions about the code around a node."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import Module, Node


def receiver_of(node: ast.AST | None, *methods: str) -> ast.expr | None:
    """`x` of `x.method(...)`."""
    match node:
        case ast.Call(ast.Attribute(receiver, name)) if name in methods:
            return receiver
    return None


def subscripted(node: ast.AST) -> ast.expr | None:
    return node.value if isinstance(node, ast.Subscript) else None


def nodes_in(kind: type[Node], *code: ast.AST) -> Iterator[Node]:
    return (node for part in code for node in ast.walk(part) if isinstance(node, kind))


def neighbours(module: Module, node: ast.AST) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The statements before and after the node's own, the nearest first."""
    statement = module.statement(node)
    if not isinstance(statement, ast.stmt):
        return [], []
    block = module.block(statement)
    position = block.index(statement)
    return block[:position][::-1], block[position + 1 :]
