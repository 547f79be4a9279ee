"""The project's own decorators on an env's `step` or `reset`, which stand between the two ends of a call."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from rl_migrate.codemods.analysis.kinds import Function
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.gym._shared.authored import Authored
from rl_migrate.codemods.rules.gym._shared.signs import reads_of
from rl_migrate.codemods.rules.gym._shared.survey import Survey, survey


def meddling_decorators(context: Context, method: Authored, message: str) -> Iterator[Proposal]:
    """Those that use the method's result, or that would not pass on the new keywords of `reset`."""
    envs = survey(context)
    for decorator in method.node.decorator_list:
        named = decorator.func if isinstance(decorator, ast.Call) else decorator
        if any(
            not _only_returns(envs, each.module, call)
            or (method.name == "reset" and all(keyword.arg for keyword in call.keywords))
            for each in context.values.of(context.module, named)
            if isinstance(each, Function)
            for call in _calls_of_parameters(envs, each)
        ):
            yield Proposal(decorator, "manual", f"{message}. Change this decorator to match.")


def _calls_of_parameters(envs: Survey, function: Function) -> Iterator[ast.Call]:
    for call in ast.walk(function.node):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name):
            bindings = envs.values.names.bindings(function.module, call.func)
            if any(each and isinstance(each.node, ast.arg) for each in bindings):
                yield call


def _only_returns(envs: Survey, module: Module, call: ast.Call) -> bool:
    parent = module.parent(call)
    reads: Sequence[ast.expr] = reads_of(envs, module, parent.targets[0]) if isinstance(parent, ast.Assign) else []
    return all(isinstance(module.parent(each), ast.Return | ast.Lambda) for each in reads or [call])
