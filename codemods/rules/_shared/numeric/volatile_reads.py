"""Code that asks whether a variable is volatile. The answer has been no since torch 0.4."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.numeric.age import uses_variable
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules._shared.spelling import replacing
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.compat.catalogue.numeric import requiring

_NEGATIONS = (["not"], ["==", "False"], ["is", "False"])


def reads_flag(context: Context, node: ast.expr) -> bool:
    if not isinstance(node, ast.Attribute) or node.attr != "volatile" or not isinstance(node.ctx, ast.Load):
        return False
    module = context.module
    library = arrays_of(context).receiver(module, node.value).library
    is_open = library is None and context.values.of(module, node.value) == {UNKNOWN}
    return library == "torch" or (is_open and context.names.shared(uses_variable))


def reading(context: Context, flag: ast.Attribute) -> Proposal:
    module, parent = context.module, context.module.parent(flag)
    enabled, needs = qualified(context, "torch.is_grad_enabled", flag)
    rest = module.text(parent).replace(module.text(flag), " ").split()
    if isinstance(parent, ast.UnaryOp | ast.Compare) and rest in _NEGATIONS:
        edit = replacing(context, parent, f"{enabled}()")
    else:
        is_alone = isinstance(parent, ast.stmt | ast.BoolOp)
        edit = replacing(context, flag, f"not {enabled}()" if is_alone else f"(not {enabled}())")
    message = "volatile has read as False since torch 0.4. torch.is_grad_enabled() tells whether no_grad() is in force."
    return Proposal(
        flag, "unsafe", message, Fix((edit,), needs.needs), requires=requiring("torch", "is_grad_enabled()")
    )
