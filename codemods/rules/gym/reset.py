"""Callers of `env.reset`, which gives an info dict beside the observation."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import with_keywords, wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gym.authored import Authored, authored_at, passed_on
from rl_migrate.codemods.rules.gym.both_apis import is_in_new_branch
from rl_migrate.codemods.rules.gym.calls import EnvUse, builtin_calls, env_uses, is_handed_out
from rl_migrate.codemods.rules.gym.indirect import out_of_sight
from rl_migrate.codemods.rules.gym.reset_options import into_options
from rl_migrate.codemods.rules.gym.widths import unpacked
from rl_migrate.codemods.rules.gym.writing import FROM_HELPERS, helper
from rl_migrate.codemods.rules.variables import can_discard, fresh

_MESSAGE = "reset gives the observation and an info dict since gym 0.26"


def check(context: Context) -> Iterator[Proposal]:
    module = context.module
    for use in context.shared(env_uses)["reset"]:
        if use.is_old and use.call:
            yield from into_options(context, use, use.call)
            yield from _result(context, use, use.call)
        elif use.is_old and is_handed_out(context, use):
            edit = wrapping(module, use.node, "(lambda *args, reset={}, **kwargs: reset(*args, **kwargs)[0])".format)
            yield Proposal(use.node, use.kind, use.says(_MESSAGE), Fix((edit,)))
    yield from out_of_sight(context, "reset", "it takes seed= and options=, and gives the observation and an info dict")


def _result(context: Context, use: EnvUse, call: ast.Call) -> Iterator[Proposal]:
    module, parent, method = context.module, context.module.parent(call), authored_at(context, call)
    edits, asked = [], keyword_of(call, "return_info")
    has_own_switch = method is not None and method.name == "reset" and "return_info" in ast.unparse(method.node)
    if asked:
        edits.append(with_keywords(module, call, remove=["return_info"]))
        if not isinstance(asked.value, ast.Constant) and not has_own_switch:
            yield Proposal(asked, "manual", f"{_MESSAGE}, and takes no return_info. Take `[0]` where this is False.")
            return
    wants_both = asked is not None and not (isinstance(asked.value, ast.Constant) and not asked.value.value)
    is_kept = (
        isinstance(parent, ast.Expr) or _is_migrated(context, call) or bool(method and passed_on(context, method, use))
    )
    fix, kind = Fix(), use.kind
    if not (wants_both or is_kept or (has_own_switch and any(each.arg is None for each in call.keywords))):
        fix = _observation(context, use, call, method)
        if _may_be_migrated(context, use, parent):
            kind = "unsafe"
    if edits or fix.edits:
        message = f"{_MESSAGE}; {FROM_HELPERS}" if fix.needs else _MESSAGE
        doubt = "; this `[0]` may be from an earlier run" if kind != use.kind else ""
        yield Proposal(use.node, kind, use.says(message) + doubt, Fix((*edits, *fix.edits), fix.needs))


def _observation(context: Context, use: EnvUse, call: ast.Call, method: Authored | None) -> Fix:
    module, parent = context.module, context.module.parent(call)
    if use.is_mixed and not use.is_inherited:
        name, needs = helper(context, "old_reset", call)

        def through_helper(listing: Listing) -> None:
            listing.insert(0, listing.opening.rpartition(".")[0].rstrip())
            listing.opening = f"{name}("

        return Fix((Edit(*module.span(call), reshape(module, call, through_helper).change, layer=1),), needs.needs)
    if _is_plain_assignment(parent):
        assert isinstance(parent, ast.Assign)
        is_taker = method is not None and info_taker(context, method) is parent
        if is_taker or can_discard(context, call):
            end = module.span(parent.targets[0])[1]
            return Fix((Edit(end, end, f", {fresh(context, 'info', call) if is_taker else '_'}"),))
    return Fix((wrapping(module, call, "{}[0]".format),))


def info_taker(context: Context, method: Authored) -> ast.AST | None:
    """The statement in a `reset` whose info dict the method can hand on, since it always runs."""
    if method.name != "reset" or not method.is_old or "return_info" in ast.unparse(method.node):
        return None
    uses = (
        each
        for each in context.shared(env_uses)["reset"]
        if each.call and each.is_old and not each.doubt and not each.is_mixed
    )
    statements = (
        context.module.parent(each.call) for each in uses if each.call and not passed_on(context, method, each)
    )
    return next((each for each in statements if each in method.node.body and _is_plain_assignment(each)), None)


def _is_plain_assignment(node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Assign)
        and len(node.targets) == 1
        and isinstance(node.targets[0], ast.Name | ast.Attribute | ast.Subscript)
    )


def _is_migrated(context: Context, call: ast.Call) -> bool:
    """`obs, _ = env.reset()` from an earlier run, or code that was written for both APIs."""
    module, parent = context.module, context.module.parent(call)
    target = unpacked(module, call)
    if is_in_new_branch(context, call):
        return True
    if target and len(target.elts) == 2 and last_name(target.elts[1]) == "_":
        return not _makes_with_gym(module)
    name = parent.targets[0] if isinstance(parent, ast.Assign) else None
    uses = context.names.uses(module, module.index.binding_of[name]) if isinstance(name, ast.Name) else []
    tests = (each for each in builtin_calls(context, "isinstance") if len(each.args) == 2 and each.args[0] in uses)
    return any(last_name(each.args[1]) == "tuple" for each in tests)


def _may_be_migrated(context: Context, use: EnvUse, parent: ast.AST) -> bool:
    is_first = isinstance(parent, ast.Subscript) and ast.unparse(parent.slice) == "0"
    return (
        is_first
        and not _makes_with_gym(context.module)
        and not any(each.is_old for each in context.shared(env_uses)["step"])
    )


def _makes_with_gym(module: Module) -> bool:
    """A module that still imports gym has not been through a run."""
    sources = [getattr(module.parent(each), "module", None) or each.name for each in module.all(ast.alias)]
    return any(each.partition(".")[0] == "gym" for each in sources)


RULE = Rule(
    name="gym-reset",
    summary="Take the observation out of what `reset` returns.",
    description="""\
Works in any expression. `env.reset()[0]`, which was one feature, becomes `env.reset()[0][0]`, and `return_info=` goes.
Keywords of your own that pass through wrappers move into `options`.

The fix is `unsafe` where only its use suggests that the receiver is an env, or where neither the pins nor the code show
which gym it was written for.""",
    gate="the same env's steps give four values, or the source is gym before 0.26",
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
    check=check,
    needs_any=("reset",),
)
