"""The callbacks that a project writes for Stable-Baselines3."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import known_argument
from rl_migrate.codemods.analysis.kinds import NONE, Class, Function, Instance, Partial
from rl_migrate.codemods.analysis.models.hooks import members, methods
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing, operand
from rl_migrate.codemods.editing.statements import after, stands_alone
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, passed_to_helper
from rl_migrate.codemods.rules.sb3._shared.calls import (
    FOR_TODAY,
    calls,
    is_instance,
    is_passed_to,
    lineage_of,
    predates,
)
from rl_migrate.compat.catalogue import sb3

_STOPS = sb3.change("false_stops")


def check(context: Context) -> Iterator[Suspect]:
    yield from _assignments(context)
    if predates(context, _STOPS["since"]) == "no":
        return
    for cls in (Class(context.module, each) for each in context.module.all(ast.ClassDef)):
        for method in methods(cls, "_on_step", "on_step"):
            if "BaseCallback" in lineage_of(context, Instance(cls)) and (edits := list(_returns(context, method))):
                # It goes on wherever it went on before. No release was of use with a method that always stops.
                is_old = predates(context, _STOPS["since"]) if _may_give_true(context.module, method) else "yes"
                yield Suspect(method, "yes", _STOPS["message"], Fix(tuple(edits)), is_old=is_old)
    for call in calls(context):
        place = 1 if call.method == "learn" else 0 if call.of("ConvertCallback") and not call.method else None
        if place is not None and (function := known_argument(call.node, place + call.is_unbound, "callback")):
            yield from _function(context, function)


def _exits(module: Module, function: ast.AST) -> list[ast.Return]:
    return [each for each in module.exits.get(function, ()) if isinstance(each, ast.Return)]


def _may_give_true(module: Module, function: ast.FunctionDef) -> bool:
    return any(each.value and ast.unparse(each.value) not in ("None", "False") for each in _exits(module, function))


def _falls_through(body: Sequence[ast.stmt]) -> bool:
    match body[-1] if body else None:
        case ast.Return() | ast.Raise():
            return False
        case ast.If(body=one, orelse=other):
            return _falls_through(one) or _falls_through(other)
        case ast.With(body=inner):
            return _falls_through(inner)
        case ast.Try(body=inner, handlers=handlers, orelse=other):
            return any(map(_falls_through, [other or inner, *(each.body for each in handlers)]))
    return True


def _returns(context: Context, method: ast.FunctionDef) -> Iterator[Edit]:
    module = context.module
    for statement in _exits(module, method):
        value, end = statement.value, module.span(statement)[1]
        if value is None:
            yield Edit(end, end, " True")
        elif ast.unparse(value) == "None":
            yield Edit(*module.span(value), "True")
        elif NONE in context.values.of(module, value):
            yield changing(module, value, lambda text, node=value: f"{operand(node, text)} is not False")  # type: ignore[misc]
    if _falls_through(method.body):
        last = method.body[-1]
        yield (
            Edit(*module.span(last), "return True")
            if isinstance(last, ast.Pass)
            else after(module, last, ["return True"])
        )


def _function(context: Context, node: ast.expr) -> Iterator[Suspect]:
    values = context.values.of(context.module, node)
    if is_passed_to(context, node, "stop_on_false"):
        return
    if any(isinstance(each, Partial) or (isinstance(each, Function) and not _gives_a_flag(each)) for each in values):
        fix = passed_to_helper(context, "stop_on_false", node)
        yield Suspect(
            node, predates(context, _STOPS["since"]), f"{_STOPS['message']}; {FROM_HELPERS}", fix, is_ordinary=True
        )
    elif UNKNOWN in values:
        yield Suspect(node, "maybe", _STOPS["message"], is_ordinary=True)


def _gives_a_flag(function: Function) -> bool:
    node = function.node
    if isinstance(node, ast.Lambda):
        return ast.unparse(node.body) in ("True", "False")
    results = {ast.unparse(each) for each in _exits(function.module, node)}
    return not _falls_through(node.body) and results <= {"return True", "return False"}


def _assignments(context: Context) -> Iterator[Suspect]:
    module, row = context.module, sb3.change("callback_properties")
    if context.versions.targets[sb3.PACKAGE] < Version(row["since"]):
        return
    for node in (each for name in row["names"] for each in module.attributes.get(name, ())):
        if (
            not isinstance(node.ctx, ast.Store)
            or (affected := is_instance(context, node.value, "BaseCallback")) == "no"
        ):
            continue
        cls, statement, fix = context.values.classes.around(module, node), module.parent(node), None
        if cls and any(node.attr in members(each) for each in context.values.classes.lineage(cls)):
            continue  # The project's class hides the property.
        if isinstance(statement, ast.AnnAssign) and not statement.value:
            continue
        is_alone = isinstance(statement, ast.Assign | ast.AnnAssign) and len(getattr(statement, "targets", [node])) == 1
        if is_alone and ast.unparse(statement).endswith(" = None"):
            fix = Fix((_removing(module, statement),))
        advice = "" if fix else ". `learn` replaced it anyway; give an object of your own another name."
        yield Suspect(node, affected, row["message"] + advice, fix)


def _removing(module: Module, statement: ast.AST) -> Edit:
    if not stands_alone(module, statement) or len(module.block(statement)) == 1:
        return Edit(*module.span(statement), "pass")
    starts = module.document.line_starts
    return Edit(starts[statement.lineno - 1], starts[statement.end_lineno], "")  # type: ignore[attr-defined]


RULE = Rule(
    name="sb3-callback",
    summary="Keep training going after a callback that returns nothing.",
    description="""\
Before release 2.2 only `False` ended training, and today `None` ends it at the first step without an error. An
`_on_step` that could give `None` now returns `True` there. A plain function is passed through `stop_on_false`.

A callback's `logger` and `training_env` can no longer be assigned. An assignment of `None` is deleted, and any
other is reported.""",
    example=Example(
        before="""\
from stable_baselines3.common.callbacks import BaseCallback


class Progress(BaseCallback):
    def _on_step(self):
        print(self.num_timesteps)
""",
        after="""\
from stable_baselines3.common.callbacks import BaseCallback


class Progress(BaseCallback):
    def _on_step(self):
        print(self.num_timesteps)
        return True
""",
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=sb3.MODULES,
)
