"""Putting a statement into a `with` block."""

from __future__ import annotations

import ast
from collections.abc import Callable

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit
from rl_migrate.codemods.editing.lines import Lines

_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return)


def enclosed(module: Module, statement: ast.AST, header: Callable[[], str]) -> Edit | None:
    """None where indenting would change the statement. `header` is asked after the edits inside have been made."""
    layout = Lines(module)
    if not isinstance(statement, _SIMPLE) or not layout.stands_alone(statement):
        return None
    for node in ast.walk(statement):
        is_long_text = isinstance(node, ast.Constant | ast.JoinedStr) and node.lineno != node.end_lineno
        if is_long_text or isinstance(node, ast.Yield | ast.YieldFrom | ast.Await):
            return None
    own, parent = layout.indent(statement), module.parent(statement)
    level = (own.removeprefix(layout.indent(parent)) if isinstance(parent, ast.stmt) else "") or "    "

    def enclose(text: str) -> str:
        return f"with {header()}:{layout.newline_of(statement)}{own}{level}" + text.replace("\n", f"\n{level}")

    return Edit(*module.span(statement), enclose, layer=2)
