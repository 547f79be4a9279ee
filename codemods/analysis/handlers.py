"""What an `except` catches, and whether a block goes on afterwards."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from rl_migrate.codemods.analysis.module import last_name

IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError"})
MESSAGE_CALLS = ("print", "warn", "warning", "error", "critical", "exception")


def caught_by(handler: ast.ExceptHandler) -> set[str]:
    """The last names of the errors, with `Exception` for all of them."""
    listed = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    names = (last_name(each) or "" if each else "Exception" for each in listed)
    return {"Exception" if each == "BaseException" else each for each in names}


def gives_up(block: Sequence[ast.AST]) -> bool:
    """It ends in an error or an exit."""
    return bool(block) and (isinstance(block[-1], ast.Raise) or called_by(block[-1]) in ("exit", "_exit", "quit"))


def called_by(statement: ast.AST) -> str | None:
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return last_name(vars(statement)["value"].func) if is_call else None
