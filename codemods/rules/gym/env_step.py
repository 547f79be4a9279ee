"""The `step` of a project's envs and wrappers, and their underscore hooks."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Edit
from rl_migrate.codemods.editing.expressions import is_bare_tuple, quoted, wrapping
from rl_migrate.codemods.editing.statements import before
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import (
    ENV_HOOKS,
    WRAPPER_HOOKS,
    Authored,
    authored,
    hook_name,
    meddling_decorators,
    passed_on,
)
from rl_migrate.codemods.rules.gym._shared.calls import env_uses_in, plain_base
from rl_migrate.codemods.rules.gym._shared.dating import class_is_old
from rl_migrate.codemods.rules.gym._shared.envs import body_of
from rl_migrate.codemods.rules.gym._shared.flags import StepMethod, parts_of, step_method
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, PACKAGES, Survey, survey
from rl_migrate.codemods.rules.gym._shared.syntax import attributes_named
from rl_migrate.codemods.rules.gym._shared.timeouts import KEY, Form, form_of
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, fixed, passed_to_helper, renaming, reported

_MESSAGE = "step must return terminated and truncated in place of done since gym 0.26"


def check(context: Context) -> Iterator[Suspect]:
    for method in context.shared(authored).values():
        if method.name != method.node.name:
            yield _hook(context.module, method)
        if method.name == "step" and method.is_old:
            yield from _step(context, method)
    yield from _hook_uses(context)
    for node in context.module.all(ast.ClassDef):
        yield from _class(survey(context), Class(context.module, node))


def _class(envs: Survey, cls: Class) -> Iterator[Suspect]:
    base = envs.base_of(cls)
    if sort_of(base) == "vector" and envs.own_lineage(cls) == [cls] and envs.predates(base, "new_vectors") == "yes":
        advice = "It is no `Env`, and has no `step_wait`. Define `reset` and `step` with today's results."
        yield reported(cls.node, f"gymnasium 1.0 rewrote {base.rpartition('.')[2]}. {advice}")
    for name in ("step", "reset") if base and class_is_old(envs, cls) else ():
        for alias in (each.node for each in body_of(cls).get(name, ()) if isinstance(each.node, ast.Name)):
            yield reported(alias, f"{name} is assigned here. Make sure that it gives gym 0.26's results.")
        if plain := plain_base(envs, cls, name):
            advice = "Override it here with the results of gym 0.26, or gymnasium's wrappers will fail."
            yield reported(cls.node, f"{name} comes from {plain.node.name}, which is not only for envs. {advice}")


def _step(context: Context, method: Authored) -> Iterator[Suspect]:
    module = context.module
    passed = {each for use in env_uses_in(context, method.node, "step") for each in passed_on(context, method, use)}
    step = step_method(survey(context), method.owner, module, method.node)
    for statement in method.returns:
        result = statement.value
        if result in passed or isinstance(result, ast.Constant | None) or last_name(result) == "NotImplementedError":
            continue
        if isinstance(result, ast.Tuple) and (form := form_of(step, result)) != "helper":
            yield fixed(statement, _MESSAGE, *_flags(context, step, form, statement, result))
        else:
            fix = passed_to_helper(
                context, "new_step", result, "({})" if is_bare_tuple(module, result) else "{}", layer=2
            )
            yield Suspect(statement, "yes", f"{_MESSAGE}; {FROM_HELPERS}", fix)
    annotation = method.node.returns and module.quoted.types.get(method.node.returns, method.node.returns)
    if isinstance(annotation, ast.Subscript) and len(parts := parts_of(annotation.slice)) == 4:
        yield fixed(parts[2], _MESSAGE, wrapping(module, parts[2], "{}, bool".format))
    yield from meddling_decorators(context, method, _MESSAGE)


def _flags(context: Context, step: StepMethod, form: Form, statement: ast.Return, result: ast.Tuple) -> list[Edit]:
    module, (done, info) = context.module, result.elts[2:]
    terminated, truncated = fresh(context, "terminated", done), fresh(context, "truncated", done)
    # What follows `done` is no part of its span, so an outer parenthesis would enclose both flags.
    start, end = _with_parentheses(context, result, done)
    if form == "single":
        return [Edit(start, end, "{}, False".format, layer=2)]
    if form == "widened" and not isinstance(done, ast.Name):
        return [Edit(start, end, f"(not {truncated} or {terminated}) and ({{}}), {truncated}".format, layer=2)]
    # `done` comes last in each `and`, so that it keeps its value and type, and an array is never tested.
    lines, name = [], module.text(done)
    if form == "key":
        timeout = f"{module.text(info)}.get({quoted(module, KEY, done)}, False)"
        lines = [f"{truncated} = {timeout} and {name}", f"{terminated} = not {truncated} and {name}"]
    elif form == "widened":
        lines = [f"{terminated} = (not {truncated} or {terminated}) and {name}"]
        lines += [] if step.is_bool(done) else [f"{truncated} = {truncated} and {name}"]
    return [Edit(start, end, f"{terminated}, {truncated}"), *([before(module, statement, lines)] if lines else [])]


def _with_parentheses(context: Context, result: ast.Tuple, done: ast.expr) -> tuple[int, int]:
    code, (start, end) = context.module.document.code, context.module.span(done)
    while (opening := re.search(rb"\(\s*\Z", code[context.module.span(result.elts[1])[1] : start])) and (
        closing := re.match(rb"\s*\)", code[end:])
    ):
        start, end = start - len(opening[0]), end + len(closing[0])
    return start, end


def _hook(module: Module, method: Authored) -> Suspect:
    start = module.document.code.index(method.node.name.encode(), module.span(method.node)[0] + len("def"))
    return fixed(
        method.node, f"the library calls {method.name}, no longer {method.node.name}", Edit(start, start + 1, "")
    )


def _hook_uses(context: Context) -> Iterator[Suspect]:
    envs, module = survey(context), context.module
    for node in attributes_named(module, (f"_{name}" for name in (*ENV_HOOKS, *WRAPPER_HOOKS))):
        owners, new = envs.objects(module, node.value).classes, node.attr[1:]
        if owners and all(hook_name(envs, each, node.attr) for each in owners):
            held = context.values.of(module, node)
            is_method = isinstance(node.value, ast.Call) or all(isinstance(each, Function) for each in held)
            yield Suspect(node, "yes" if is_method else "no", f"{node.attr} is {new}", renaming(context, node, new))


RULE = Rule(
    name="gym-env-step",
    summary="Make the `step` of your envs and wrappers return five values.",
    description="""\
An env's `done` becomes `terminated`. A wrapper hands on both flags of the env inside it, so a time limit stays a
truncation. A `done` that is not proved to be one flag keeps its value and type, if need be through `new_step`.
The hooks `_step`, `_reset`, `_action` and their kin lose their underscore, unless the class has the public
method too, in which case they are its own helpers.

An env that counts its own steps goes on reporting the last one as terminated: gym could not tell the two apart.

It applies where the class's `step` returns four values, or the source is gym before 0.26.""",
    example=Example(
        before="""\
import gym


class Scaled(gym.Wrapper):
    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        return observation, reward / 10, done, info
""",
        after="""\
import gymnasium as gym


class Scaled(gym.Wrapper):
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward / 10, terminated, truncated, info
""",
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=PACKAGES,
)
