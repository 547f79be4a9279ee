"""Callers of `env.reset`, which gives an info dict beside the observation."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import keyword_of, method_calls
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.rules._shared.variables import can_discard, fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.authored import Authored, authored_at, passed_on, returns_info
from rl_migrate.codemods.rules.gym._shared.both_apis import is_in_new_branch
from rl_migrate.codemods.rules.gym._shared.calls import EnvUse, env_uses, is_handed_out
from rl_migrate.codemods.rules.gym._shared.dating import class_is_old, path_is_old
from rl_migrate.codemods.rules.gym._shared.guessing import is_used_as_of_old
from rl_migrate.codemods.rules.gym._shared.indirect import is_old_env, out_of_sight
from rl_migrate.codemods.rules.gym._shared.resets import info_taker, into_options, switches_on_info
from rl_migrate.codemods.rules.gym._shared.survey import FOR_GYMNASIUM, Survey, survey
from rl_migrate.codemods.rules.gym._shared.syntax import (
    builtin_calls,
    imports,
    is_dropped,
    is_plain_assignment,
    reads_of_result,
)
from rl_migrate.codemods.rules.gym._shared.widths import takes_first, takes_info, unpacked
from rl_migrate.codemods.rules.gym._shared.writing import around_receiver, helper, method_as_helper, reported

_MESSAGE = "reset gives the observation and an info dict since gym 0.26"
_MAY_BE_MIGRATED = "this may take the observation already"


def check(context: Context) -> Iterator[Suspect]:
    for use in context.shared(env_uses)["reset"]:
        if use.is_old and use.call:
            yield from into_options(context, use, use.call)
            yield from _result(context, use, use.call)
        elif use.is_old and is_handed_out(context, use):
            yield use.suspect(_MESSAGE, _reference(context, use), is_tolerant=bool(use.objects.envs))
    followed = {use.node for use in context.shared(env_uses)["reset"]}
    for node, _ in method_calls(context.module, "reset"):
        if (
            node not in followed
            and is_old_env(context, node.value) == "maybe"
            and is_used_as_of_old(context, node, True)
        ):
            yield Suspect(node, "maybe", _MESSAGE, is_ordinary=True)  # It may also be one of the project's own objects.
    yield from out_of_sight(context, "reset", "it takes seed= and options=, and gives the observation and an info dict")


def _reference(context: Context, use: EnvUse) -> Fix:
    if not use.is_mixed:
        template = "(lambda *args, reset={}, **kwargs: reset(*args, **kwargs)[0])"
        return Fix((wrapping(context.module, use.node, template.format),))
    name, needs = helper(context, "old_reset", use.node)
    template = f"(lambda *args, env={{}}, **kwargs: {name}(env, *args, **kwargs))"
    return around_receiver(context.module, use.node, template, needs)


def _result(context: Context, use: EnvUse, call: ast.Call) -> Iterator[Suspect]:
    module, method = context.module, authored_at(context, call)
    edits, asked = [], keyword_of(call, "return_info")
    in_reset = method is not None and method.name == "reset" and "return_info" in ast.unparse(method.node)
    has_own_switch = in_reset and method is not None and switches_on_info(context, method)
    if asked:
        edits.append(with_keywords(module, call, remove=["return_info"]))
        if not isinstance(asked.value, ast.Constant) and not in_reset:
            yield reported(asked, f"{_MESSAGE}, and takes no return_info. Take `[0]` where this is False.")
            return
    wants_both = asked is not None and (asked.value.value if isinstance(asked.value, ast.Constant) else has_own_switch)
    is_kept = is_dropped(context, call) or bool(method and passed_on(context, method, use))
    fix = Fix()
    if not (wants_both or is_kept or (has_own_switch and any(each.arg is None for each in call.keywords))):
        is_migrated = _is_migrated(context, use, call)
        fix = Fix() if is_migrated else _observation(context, use, call, method)
        if is_migrated is None:
            use = replace(use, is_dated=False, doubt="; ".join(filter(None, [use.doubt, _MAY_BE_MIGRATED])))
    if edits or fix.edits:
        is_tolerant = not use.is_inherited and (not asked or bool(use.objects.envs))
        yield use.suspect(_MESSAGE, Fix((*edits, *fix.edits), fix.needs), is_tolerant=is_tolerant)


def _observation(context: Context, use: EnvUse, call: ast.Call, method: Authored | None) -> Fix:
    module, parent = context.module, context.module.parent(call)
    if use.is_mixed and not use.is_inherited:
        return method_as_helper(context, "old_reset", call, layer=1)
    if isinstance(parent, ast.Assign) and is_plain_assignment(parent):
        is_taker = method is not None and info_taker(context, method) is parent
        if is_taker or can_discard(context, call):
            end = module.span(parent.targets[0])[1]
            return Fix((Edit(end, end, f", {fresh(context, 'info', call) if is_taker else '_'}"),))
    return Fix((wrapping(module, call, "{}[0]".format),))


def _is_migrated(context: Context, use: EnvUse, call: ast.Call) -> bool | None:
    """Whether the code takes the observation out already: by hand, from an earlier run, or for both APIs.

    None if `a, b = env.reset()` or `env.reset()[0]` may do so, but may also take the observation apart.
    """
    envs, module, target = survey(context), context.module, unpacked(context.module, call)
    if is_in_new_branch(context, call) or _is_told_by_type(context, call):
        return True
    if not takes_first(module, call):
        return False
    is_discarded = target is not None and last_name(target.elts[1]) == "_"
    has_old_steps = any(each.is_old for each in context.shared(env_uses)["step"])
    is_untouched = imports(module, "gym") or has_old_steps  # A run leaves neither.
    classes = envs.stack(use.objects).classes if use.objects.envs else ()
    if is_untouched and any(_returns_observation(envs, cls) for cls in classes):
        return False  # That `reset` is rewritten, and both ends move together.
    is_modern = path_is_old(envs, "gym.") is False or (imports(module, "gymnasium") and not imports(module, "gym"))
    if is_modern:
        return True if is_discarded or keyword_of(call, "seed") or takes_info(envs.names, module, call) else None
    if is_untouched or (target and not is_discarded):
        return False
    return True if is_discarded and not use.objects.envs else None


def _returns_observation(envs: Survey, cls: Class) -> bool:
    reset = envs.hook(cls, "reset")
    if not reset or not class_is_old(envs, cls) or returns_info(envs, cls, reset):
        return False
    return not all(isinstance(each, ast.Call) and last_name(each.func) == "reset" for each in returns(reset))


def _is_told_by_type(context: Context, call: ast.Call) -> bool:
    """`if isinstance(result, tuple): result = result[0]`. An observation may be a tuple too, and be used whole."""
    module, reads = context.module, reads_of_result(context.names, context.module, call)
    tests = (each for each in builtin_calls(context, "isinstance") if len(each.args) == 2 and each.args[0] in reads)
    users = (module.statement(each) for each in tests if last_name(each.args[1]) == "tuple")
    return not all(isinstance(each, ast.Assert) for each in users) and any(takes_first(module, each) for each in reads)


RULE = Rule(
    name="gym-reset",
    summary="Take the observation out of what `reset` returns.",
    description="""\
Works in any expression. `env.reset()[0]`, which was one feature, becomes `env.reset()[0][0]`, and `return_info=` goes.
Keywords of your own that pass through wrappers move into `options`.

Without a pin, the whole project's use of gym's envs decides what `a, b = env.reset()` means: the width of its steps,
`env.seed`, `render(mode)` and `return_info`.

Where the receiver is unknown, it writes `old_reset`, which serves other objects too. The fix is `unsafe` where neither
the pins nor the code show which gym it was written for, and where half-migrated code may take the observation already.

It applies where the same env's steps give four values, or the source is gym before 0.26.""",
    example=Example(
        before="""\
import gym

env = gym.make("CartPole-v1")
observation = env.reset()
print(len(env.reset()))
""",
        after="""\
import gymnasium as gym

env = gym.make("CartPole-v1")
observation, _ = env.reset()
print(len(env.reset()[0]))
""",
        source=("gym==0.23",),
    ),
    gate=FOR_GYMNASIUM,
    check=check,
    needs_any=("reset",),
)
