"""How a project's `reset` comes by the info dict that it returns."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.gym._shared.authored import Authored, passed_on
from rl_migrate.codemods.rules.gym._shared.calls import env_uses


def switches_on_info(context: Context, method: Authored) -> bool:
    """What a `reset` returns may depend on its `return_info`. Many take it, and only pass it on or ignore it."""
    module = context.module
    reads = (each for each in module.index.reads.get("return_info", ()) if method.node in module.ancestors(each))
    resets = (use.call for use in context.shared(env_uses)["reset"] if use.call)
    passed = {given.value for call in resets if (given := keyword_of(call, "return_info"))}
    is_named = any(string_of(each) == "return_info" for each in ast.walk(method.node))
    return is_named or not passed.issuperset(reads)


def info_taker(context: Context, method: Authored) -> ast.AST | None:
    """The statement in a `reset` whose info dict the method can hand on, since it always runs."""
    if method.name != "reset" or not method.is_old or switches_on_info(context, method):
        return None
    uses = (
        each
        for each in context.shared(env_uses)["reset"]
        if each.call and each.is_old and not each.doubt and not each.is_mixed
        if not keyword_of(each.call, "return_info")
    )
    statements = (
        context.module.parent(each.call) for each in uses if each.call and not passed_on(context, method, each)
    )
    return next((each for each in statements if each in method.node.body and is_plain_assignment(each)), None)


def is_plain_assignment(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Assign)
        and len(node.targets) == 1
        and isinstance(node.targets[0], ast.Name | ast.Attribute | ast.Subscript)
    )
