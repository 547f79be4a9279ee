"""What a transform's hooks read of the step before: the action, and entries that they keep in the tensordict."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.models.accesses import Access, access_of
from rl_migrate.codemods.analysis.models.hooks import methods
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses
from rl_migrate.codemods.rules.torchrl._shared.sites import same_text
from rl_migrate.codemods.rules.torchrl._shared.tracing import input_reads
from rl_migrate.compat.catalogue.changes import ACTION_IN_HOOK, CARRIED_IN_HOOK
from rl_migrate.compat.catalogue.layout import OUTCOME


def lost_reads(context: Context, cls: Class) -> Iterator[Proposal]:
    for hook in methods(cls, "_call", "forward", "_step") if crosses(context, CARRIED_IN_HOOK) == "yes" else ():
        accesses = _accesses(context, hook)
        for access in accesses:
            if access.head == "action" and hook.name != "_step":
                yield Proposal(access.node, "manual", ACTION_IN_HOOK.message.format(hook=hook.name))
        for access in _carried(context, cls, accesses) if len(hook.args.args) == 2 else ():
            message = CARRIED_IN_HOOK.message.format(hook=hook.name, key=context.module.text(access.key))
            yield Proposal(access.node, "manual", message)


def _carried(context: Context, cls: Class, accesses: list[Access]) -> Iterator[Access]:
    """The first read of each entry that the transform itself starts: in `reset`, or where it is missing."""
    module = context.module
    written = {ast.unparse(each.key) for each in accesses if each.is_write}
    started = written & {ast.unparse(each.key) for each in accesses if _allows_for_none(module, each)}
    for at_reset in (_accesses(context, reset) for reset in methods(cls, "reset") if len(reset.args.args) == 2):
        needed = {ast.unparse(each.key) for each in at_reset if _reads(module, each)}
        started |= {ast.unparse(each.key) for each in at_reset} - needed
    for access in accesses:
        key = ast.unparse(access.key)
        if key in started and access.head not in (*OUTCOME.keys, "next") and _reads(module, access):
            started.remove(key)
            yield access


def _accesses(context: Context, hook: ast.FunctionDef) -> list[Access]:
    reads = input_reads(context.graph, context.module, hook, 1)
    return [access for read in reads if (access := access_of(context.module, read))]


def _reads(module: Module, access: Access) -> bool:
    return not access.is_write or isinstance(module.parent(access.node), ast.AugAssign)


def _allows_for_none(module: Module, access: Access) -> bool:
    """It is a read with a default, or a write for when the entry is missing."""
    if isinstance(call := access.node, ast.Call) and access.method == "get":
        return len(call.args) + len(call.keywords) == 2
    around = set(module.ancestors(access.node)) if access.is_write else set()
    for branch in around:
        match branch:
            case ast.If(ast.Compare(key, [test, *_]), body) if same_text(key, access.key):
                if isinstance(test, ast.In if around.isdisjoint(body) else ast.NotIn):
                    return True
    return False
