"""Code that asks whether a variable is volatile. The answer has been no since torch 0.4."""

from __future__ import annotations

import ast

from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.numeric.change import Change, uses_variable
from rl_migrate.codemods.rules._shared.numeric.operands import is_from
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules._shared.spelling import replacing
from rl_migrate.codemods.rules.base import Context, Suspect

_READ = Change("torch-volatile.read")
_NEGATIONS = (["not"], ["==", "False"], ["is", "False"])


def reads_flag(context: Context, node: ast.expr) -> bool:
    if not isinstance(node, ast.Attribute) or node.attr != "volatile" or not isinstance(node.ctx, ast.Load):
        return False
    is_tensor = is_from(context, "torch", node.value)
    return is_tensor or (is_tensor is None and context.names.shared(uses_variable))


def reading(context: Context, flag: ast.Attribute) -> Suspect:
    module, parent = context.module, context.module.parent(flag)
    enabled, needs = qualified(context, "torch.is_grad_enabled", flag)
    rest = module.text(parent).replace(module.text(flag), " ").split()
    if isinstance(parent, ast.UnaryOp | ast.Compare) and rest in _NEGATIONS:
        edit = replacing(context, parent, f"{enabled}()")
    else:
        is_alone = isinstance(parent, ast.stmt | ast.BoolOp)
        edit = replacing(context, flag, f"not {enabled}()" if is_alone else f"(not {enabled}())")
    return _READ.site(flag, Fix((edit,), needs.needs), doubt="That may hold for other values too.")
