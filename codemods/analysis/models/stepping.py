"""What an `env.step(td)` on the way to a read says about the variable `td`, which it changes in place."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.kinds import Value
from rl_migrate.codemods.analysis.models.tensordicts import data, is_data
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.scopes import Binding

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values

_LOOPS = (ast.For, ast.While)


def after_steps(
    values: Values, module: Module, read: ast.Name, binding: Binding, found: Iterable[Value]
) -> Iterable[Value]:
    for call, given in module.steps.get(read.id, ()) if values.tensordicts.are_used else ():
        if given is read or binding not in values.names.bindings(module, given):
            continue
        is_certain = _comes_between(module, binding, call, read)
        if is_certain is None or not isinstance(call.func, ast.Attribute):
            continue
        if any(values.tensordicts.sort(each) == "env" for each in values.partial_answer(module, call.func.value)):
            kept = [each for each in found if not is_certain or not (is_data(each) or each is UNKNOWN)]
            found = [*kept, data("transition")]
    return found


def _comes_between(module: Module, binding: Binding, call: ast.Call, read: ast.Name) -> bool | None:
    """Whether the call runs between the binding and the read always, sometimes (False) or never (None)."""
    statement, around = module.statement(call), set(module.ancestors(read))
    if module.index.scope_at[statement] is not module.index.scope_at[module.statement(read)]:
        return None
    bound, called, used = (module.span(each) for each in (module.statement(binding.node), call, read))
    if isinstance(module.statement(binding.node), ast.FunctionDef | ast.For | ast.With):
        bound = module.span(binding.node)
    if called[1] <= used[0]:
        is_rebound = called[0] < bound[1] <= used[0]
        return None if is_rebound else not around.isdisjoint(module.block(statement))
    loop = next((each for each in module.ancestors(call) if isinstance(each, _LOOPS) and each in around), None)
    others = binding.scope.bindings[binding.name]
    return False if loop and not any(loop in module.ancestors(each.node) for each in others) else None
