"""The very expressions that made a value, with nothing done to it since. The value analysis is looser."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.keyword_sites import assigned_value

_MAX_STEPS = 6


def makers(
    context: Context, node: ast.expr, module: Module | None = None, steps: int = 0
) -> list[tuple[Module, ast.expr]]:
    """Through variables and the project's functions. Where the trail is lost, the last expression seen."""
    module = module or context.module
    sources = _sources(context, module, node) if steps < _MAX_STEPS else []
    known = [(owner, each) for owner, each in sources if each]
    if not known or len(known) < len(sources):
        return [(module, node)]
    return [found for owner, each in known for found in makers(context, each, owner, steps + 1)]


def _sources(context: Context, module: Module, node: ast.expr) -> list[tuple[Module, ast.expr | None]]:
    if isinstance(node, ast.Name):
        return [
            (module, assigned_value(module, each) if each else None) for each in context.names.bindings(module, node)
        ]
    found: list[tuple[Module, ast.expr | None]] = []
    for callee in context.values.of(module, node.func) if isinstance(node, ast.Call) else ():
        if not isinstance(callee, Function):
            return []
        exits = (each for each in ast.walk(callee.node) if isinstance(each, ast.Return) and each.value)
        scopes = callee.module.index.scope_at
        found += [(callee.module, each.value) for each in exits if scopes[each].node is callee.node]
    return found


def builds_tensordict(context: Context, module: Module, node: ast.AST) -> bool:
    callees = context.values.of(module, node.func) if isinstance(node, ast.Call) else ()
    return bool(callees) and all(
        isinstance(each, External) and derives(each.path, "tensordict.TensorDict") for each in callees
    )


def by_branch(
    context: Context, first: ast.expr | None, second: ast.expr | None
) -> list[tuple[ast.expr | None, ast.expr | None]]:
    """Where each of several branches assigns both variables, the values that go together. Else the two as they are."""
    firsts, seconds = _by_block(context, first), _by_block(context, second)
    is_paired = len(firsts) > 1 and firsts.keys() == seconds.keys()
    return [(firsts[block], seconds[block]) for block in firsts] if is_paired else [(first, second)]


def _by_block(context: Context, node: ast.expr | None) -> dict[ast.stmt, ast.expr]:
    """What a variable is assigned, by the first statement of each block. Empty if one assignment is unclear."""
    module = context.module
    bindings = context.names.bindings(module, node) if isinstance(node, ast.Name) else ()
    values = [value for each in bindings if each and (value := assigned_value(module, each))]
    found = {module.block(module.statement(each))[0]: each for each in values}
    return found if len(found) == len(bindings) else {}
