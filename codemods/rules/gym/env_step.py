"""The `step` of a project's envs and wrappers, and their underscore hooks."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.kinds import Class, Function
from rl_migrate.codemods.analysis.models.gym_library import sort_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import is_bare_tuple, quoted, wrapping
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym._shared.authored import Authored, authored, hook_name, passed_on
from rl_migrate.codemods.rules.gym._shared.calls import class_is_old, env_uses, plain_base
from rl_migrate.codemods.rules.gym._shared.decorators import meddling_decorators
from rl_migrate.codemods.rules.gym._shared.flags import step_method
from rl_migrate.codemods.rules.gym._shared.survey import PACKAGES, survey
from rl_migrate.codemods.rules.gym._shared.timeouts import KEY, Form, form_of
from rl_migrate.codemods.rules.gym._shared.writing import FROM_HELPERS, helper

_MESSAGE = "step must return terminated and truncated in place of done since gym 0.26"
_HOOKS = ("_step", "_reset", "_render", "_close", "_seed", "_action", "_reverse_action", "_observation", "_reward")


def check(context: Context) -> Iterator[Proposal]:
    for method in context.shared(authored).values():
        if method.name != method.node.name:
            yield _hook(context, method)
        if method.name == "step" and method.is_old:
            yield from _step(context, method)
    yield from _hook_uses(context)
    envs = survey(context)
    for node in context.module.all(ast.ClassDef):
        cls = Class(context.module, node)
        base = envs.base_of(cls) or ""
        if sort_of(base) == "vector" and envs.own_lineage(cls) == [cls] and envs.predates(base, "1.0") == "yes":
            advice = "It is no `Env`, and has no `step_wait`. Define `reset` and `step` with today's results."
            yield Proposal(node, "manual", f"gymnasium 1.0 rewrote {base.rpartition('.')[2]}. {advice}")
        for name in ("step", "reset") if base and class_is_old(envs, cls) else ():
            bindings = context.module.index.scope_of[node].bindings.get(name, ())
            for alias in (each.node for each in bindings if isinstance(each.node, ast.Name)):
                yield Proposal(alias, "manual", f"{name} is assigned here. Make sure that it gives gym 0.26's results.")
            if plain := plain_base(envs, cls, name):
                advice = "Override it here with the results of gym 0.26, or gymnasium's wrappers will fail."
                yield Proposal(
                    node, "manual", f"{name} comes from {plain.node.name}, which is not only for envs. {advice}"
                )


def _step(context: Context, method: Authored) -> Iterator[Proposal]:
    module = context.module
    passed = {each for use in context.shared(env_uses)["step"] for each in passed_on(context, method, use)}
    step = step_method(survey(context), method.owner, module, method.node)
    for statement in method.returns:
        result = statement.value
        if result is None or result in passed or _is_placeholder(result):
            continue
        if isinstance(result, ast.Tuple) and (form := form_of(step, result)) != "helper":
            yield Proposal(statement, "fix", _MESSAGE, Fix((_flags(context, form, result),)))
        else:
            name, needs = helper(context, "new_step", statement)
            template = f"{name}(({{}}))" if is_bare_tuple(module, result) else f"{name}({{}})"
            yield Proposal(
                statement,
                "fix",
                f"{_MESSAGE}; {FROM_HELPERS}",
                Fix((wrapping(module, result, template.format, layer=2),), needs.needs),
            )
    yield from _annotation(context, method)
    yield from meddling_decorators(context, method, _MESSAGE)


def _is_placeholder(result: ast.expr) -> bool:
    return isinstance(result, ast.Constant) or ast.unparse(result) == "NotImplementedError"


def _flags(context: Context, form: Form, result: ast.Tuple) -> Edit:
    module, (done, info) = context.module, result.elts[2:]
    terminated, truncated = fresh(context, "terminated", done), fresh(context, "truncated", done)
    # What follows `done` is no part of its span, so an outer parenthesis would enclose both flags.
    start, end = _with_parentheses(context, result, done)
    if form == "same":
        return Edit(start, end, f"{terminated}, {truncated}")
    # `done` comes last in each `and`, so that it keeps its value and type, and an array is never tested.
    if form == "key":
        timeout = f"{module.text(info)}.get({quoted(module, KEY, done)}, False)"
        return Edit(start, end, lambda text: f"not {timeout} and {text}, {timeout} and {text}", layer=2)
    template = "{0}, False"
    if form == "widened" and isinstance(done, ast.Name):
        template = f"(not {truncated} or {terminated}) and {{0}}, {truncated} and {{0}}"
    elif form == "widened":
        template = f"(not {truncated} or {terminated}) and ({{0}}), {truncated}"
    return Edit(start, end, template.format, layer=2)


def _with_parentheses(context: Context, result: ast.Tuple, done: ast.expr) -> tuple[int, int]:
    code, (start, end) = context.module.document.code, context.module.span(done)
    while (opening := re.search(rb"\(\s*\Z", code[context.module.span(result.elts[1])[1] : start])) and (
        closing := re.match(rb"\s*\)", code[end:])
    ):
        start, end = start - len(opening[0]), end + len(closing[0])
    return start, end


def _annotation(context: Context, method: Authored) -> Iterator[Proposal]:
    written = method.node.returns
    returns = context.module.quoted.types.get(written, written) if written else None
    if isinstance(returns, ast.Subscript) and isinstance(returns.slice, ast.Tuple) and len(returns.slice.elts) == 4:
        done = returns.slice.elts[2]
        yield Proposal(done, "fix", _MESSAGE, Fix((wrapping(context.module, done, "{}, bool".format),)))


def _hook(context: Context, method: Authored) -> Proposal:
    start = context.module.span(method.node)[0]
    start = context.module.document.code.index(method.node.name.encode(), start + len("def"))
    return Proposal(
        method.node,
        "fix",
        f"the library calls {method.name}, no longer {method.node.name}",
        Fix((Edit(start, start + 1, ""),)),
    )


def _hook_uses(context: Context) -> Iterator[Proposal]:
    envs, module = survey(context), context.module
    for name in _HOOKS:
        for node in module.attributes.get(name, ()):
            objects = envs.objects(module, node.value)
            owners = [each.of for each in objects.envs if isinstance(each.of, Class)]
            is_method = all(isinstance(each, Function) for each in context.values.of(module, node))
            if (
                owners
                and (is_method or isinstance(node.value, ast.Call))
                and all(hook_name(envs, each, name) for each in owners)
            ):
                yield Proposal(node, "fix", f"{name} is {name[1:]}", Fix((rename_attribute(context, node, name[1:]),)))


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
    check=check,
    needs_any=PACKAGES,
)
