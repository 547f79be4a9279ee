"""Variables that the branches of an `if` assign together."""

from __future__ import annotations

import ast

from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.sites import assigned_value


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
