"""Small questions about the code around a node."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from rl_migrate.codemods.analysis.calls import known_argument
from rl_migrate.codemods.analysis.module import Module, Node
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation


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


def line_end(module: Module, node: ast.expr) -> int | None:
    """Where a comment on the node goes. None where none can stand."""
    start, line = module.span(node)[1], node.end_lineno or 0
    rest = module.document.code[start:].split(b"\n", 1)[0].rstrip(b"\r")
    texts = (each for each in ast.walk(module.statement(node)) if isinstance(each, ast.Constant | ast.JoinedStr))
    is_in_text = any(each.lineno <= line < (each.end_lineno or 0) for each in texts)
    return None if is_in_text or rest.endswith(b"\\") else start + len(rest)


def passed(call: Invocation, position: int, names: Sequence[str]) -> ast.expr | None:
    """The argument that reaches the library's parameter, which has had these names."""
    callee = call.callees[0]
    free = (name for name in names if name not in (callee.taken or ()))
    place = None if callee.skip is None else callee.skip + position
    return next(filter(None, (known_argument(call.node, place, name) for name in free)), None)
