"""Reads of a name that only ask whether the installed release has it."""

from __future__ import annotations

import ast
import re

from rl_migrate.codemods.analysis.handlers import caught_by, gives_up
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context, Proposal


def is_probe(context: Context, site: ast.AST, proposal: Proposal) -> bool:
    """The code goes on where the name is gone, and loses nothing by that."""
    module = context.module
    if not isinstance(site, ast.Attribute) or not (attempt := _attempt_around(module, site)):
        return False
    if not context.names.path(module, site):
        return False
    deeds = [each for each in attempt.body if not isinstance(each, ast.Import | ast.ImportFrom)]
    is_bare = deeds == [module.parent(site)] and isinstance(deeds[0], ast.Expr)
    return is_bare or _tests_the_successor_too(context, site, proposal.message)


def _attempt_around(module: Module, node: ast.AST) -> ast.Try | None:
    """The `try` that goes on after a missing attribute in this statement."""
    statement = next(each for each in module.ancestors(node) if isinstance(each, ast.stmt))
    attempt = module.parent(statement)
    if not isinstance(attempt, ast.Try) or statement not in attempt.body:
        return None
    handler = next((each for each in attempt.handlers if caught_by(each) & {"Exception", "AttributeError"}), None)
    return attempt if handler and not gives_up(handler.body) else None


def _tests_the_successor_too(context: Context, site: ast.Attribute, advice: str) -> bool:
    """`isinstance(x, Old)`, where the same function also has `isinstance(x, New)`."""
    module, own = context.module, context.module.parent(site)
    if not isinstance(own, ast.Call) or own.args[1:] != [site]:
        return False
    if context.names.path(module, own.func) not in ("builtins.isinstance", "builtins.issubclass"):
        return False
    successors = set(re.findall(r"[\w.]*\w", advice)) - {context.names.path(module, site)}
    return any(
        ast.unparse(each.func) == ast.unparse(own.func)
        and ast.unparse(each.args[0]) == ast.unparse(own.args[0])
        and module.index.scope_at[each] is module.index.scope_at[own]
        and context.names.path(module, each.args[1]) in successors
        for each in module.all(ast.Call)
        if len(each.args) == 2
    )
