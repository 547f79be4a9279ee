"""The helpers that a run has copied into a module. They count as a library's, and no rule sees their code."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, field

from rl_migrate.codemods.project.document import Document

GYM_HELPERS = "rl_migrate.compat.legacy_gym"
TORCH_HELPERS = "rl_migrate.compat.checkpoints"
TORCHRL_HELPERS = "rl_migrate.compat.legacy_torchrl"
TENSOR_HELPERS = "rl_migrate.compat.legacy_torch"
LIBRARY_HELPERS = "rl_migrate.compat.legacy_libraries"
LABELS = {
    LIBRARY_HELPERS: "libraries",
    GYM_HELPERS: "gym",
    TORCH_HELPERS: "torch",
    TENSOR_HELPERS: "tensor",
    TORCHRL_HELPERS: "torchrl",
}
LIBRARIES = {
    LIBRARY_HELPERS: (),
    GYM_HELPERS: ("gym", "gymnasium"),
    TORCH_HELPERS: ("torch",),
    TENSOR_HELPERS: ("torch",),
    TORCHRL_HELPERS: ("torchrl", "tensordict"),
}
_START = "# Copied by rl-migrate"
_MARK = re.compile(_START.encode() + rb" \((gym|libraries|tensor|torch|torchrl) helper (\w+)\)")


def mark(path: str) -> str:
    """The comment above a copy. It keeps the helper's name, which the copy may have had to change."""
    owner, _, name = path.rpartition(".")
    return f"{_START} ({LABELS[owner]} helper {name})."


@dataclass
class Copies:
    paths: dict[ast.AST, str] = field(default_factory=dict)
    """Of each definition, in rl-migrate."""
    reads: set[str] = field(default_factory=set)
    """The names that their code reads."""


def take_out_copies(tree: ast.Module, document: Document) -> Copies:
    """Empties their definitions in the tree, where each takes the place of its guard."""
    copies, owners = Copies(), {label.encode(): owner for owner, label in LABELS.items()}
    marks = {document.line_of(match.start()) + 1: match for match in _MARK.finditer(document.code)}
    for position, statement in enumerate(tree.body if marks else ()):
        node = _guarded(statement) or statement
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and (match := marks.get(node.lineno)):
            tree.body[position] = ast.copy_location(node, statement)
            copies.paths[node] = f"{owners[match[1]]}.{match[2].decode()}"
            copies.reads.update(name.id for name in ast.walk(node) if isinstance(name, ast.Name))
            node.body = [ast.copy_location(ast.Pass(), node.body[-1])]
            if isinstance(node, ast.ClassDef):
                node.bases = []
            else:
                node.args, node.returns = ast.arguments([], [], None, [], [], None, []), None
    return copies


def _guarded(statement: ast.stmt) -> ast.stmt | None:
    """The one statement that runs if some imports succeed."""
    if not isinstance(statement, ast.Try) or len(statement.orelse) != 1 or statement.finalbody:
        return None
    rest = (*statement.body, *(each for handler in statement.handlers for each in handler.body))
    return (
        statement.orelse[0] if all(isinstance(each, ast.Import | ast.ImportFrom | ast.Pass) for each in rest) else None
    )
