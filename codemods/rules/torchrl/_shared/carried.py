"""Entries that a transform keeps in the tensordict from one step to the next."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.accesses import Access, access_of
from rl_migrate.compat.catalogue.layout import OUTCOME


def carried_reads(context: Context, cls: ast.ClassDef, hook: ast.FunctionDef) -> Iterator[Access]:
    """The first read of each entry that the transform itself starts: in `reset`, or where it is missing."""
    accesses = _accesses(context, hook)
    written = {ast.unparse(each.key) for each in accesses if each.is_write}
    started = {ast.unparse(each.key) for each in accesses if each.is_write and _if_missing(context.module, each)}
    started |= written & {ast.unparse(each.key) for each in accesses if _has_default(each)}
    for reset in (each for each in cls.body if isinstance(each, ast.FunctionDef) and each.name == "reset"):
        at_reset = _accesses(context, reset)
        needed = {ast.unparse(each.key) for each in at_reset if _reads(context.module, each)}
        started |= {ast.unparse(each.key) for each in at_reset} - needed
    for access in accesses:
        key = ast.unparse(access.key)
        if key in started and access.head not in (*OUTCOME.keys, "next") and _reads(context.module, access):
            started.remove(key)
            yield access


def _accesses(context: Context, hook: ast.FunctionDef) -> list[Access]:
    module = context.module
    bindings = [module.index.binding_of[each] for each in hook.args.args[1:] if len(hook.args.args) == 2]
    reads = sorted((each for binding in bindings for each in context.names.uses(module, binding)), key=module.span)
    return [access for each in reads if (access := access_of(module, each))]


def _reads(module: Module, access: Access) -> bool:
    return not access.is_write or isinstance(module.parent(access.node), ast.AugAssign)


def _has_default(access: Access) -> bool:
    call = access.node
    return isinstance(call, ast.Call) and last_name(call.func) == "get" and len(call.args) + len(call.keywords) == 2


def _if_missing(module: Module, access: Access) -> bool:
    around = set(module.ancestors(access.node))
    for branch in (each for each in around if isinstance(each, ast.If)):
        test = branch.test
        if isinstance(test, ast.Compare) and ast.unparse(test.left) == ast.unparse(access.key):
            is_first = not around.isdisjoint(branch.body)
            if isinstance(test.ops[0], ast.NotIn if is_first else ast.In):
                return True
    return False
