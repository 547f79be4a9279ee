"""Callers of a PettingZoo env's `last`, `step`, `reset`, `seed` and `render`."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, call_of, has_stars, keyword_of, literal
from rl_migrate.codemods.analysis.kinds import NONE, Class, Super
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding, dropping
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.envs import maker_of
from rl_migrate.codemods.rules.gym._shared.spaces import message_of
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.syntax import arguments_of, is_dropped, reads_of_result
from rl_migrate.codemods.rules.gym._shared.widths import unpacked, width_of
from rl_migrate.codemods.rules.gym._shared.writing import helper, method_as_helper, passed_to_helper
from rl_migrate.codemods.rules.pettingzoo._shared.dating import (
    FOR_TODAY,
    WORDS,
    age_out_of_sight,
    predates,
    shown_or_known,
    site,
)
from rl_migrate.codemods.rules.pettingzoo._shared.envs import (
    api_of,
    base_of,
    class_of,
    is_env,
    is_not_gyms,
    may_hold_one,
)
from rl_migrate.codemods.rules.pettingzoo._shared.spaces import (
    gym_predates,
    integers_of_agent_spaces,
    is_agents_seed,
    seeded_agent_spaces,
)
from rl_migrate.codemods.rules.sb3._shared.calls import is_passed_to
from rl_migrate.compat.catalogue import pettingzoo

_CHANGES = {"last": "results", "step": "results", "reset": "reset", "seed": "seed", "render": "render"}
_OF_GENERATORS = ("sample", "rand", "randint", "random", "uniform", "normal", "choice", "shuffle")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    yield from seeded_agent_spaces(context)
    yield from integers_of_agent_spaces(context)
    for name, change in _CHANGES.items():
        for node in module.attributes.get(name, ()) if shown_or_known(context, change) == "yes" else ():
            if (affected := is_env(context, node.value, name)) == "no" or _stays(context, node):
                continue
            if not (call := call_of(module, node)):
                if affected == "yes" and predates(context, change) == "yes" and _is_method(context, node):
                    yield site(node, change, "yes", None)
                continue
            if name == "seed" and is_agents_seed(context, node, call):
                continue
            is_sighted = affected == "yes" or may_hold_one(context, node.value, name)
            if not is_sighted and not _may_be_one(context, node, call):
                if not (name in ("step", "reset") and is_dropped(context, call)) and predates(context, change) == "yes":
                    yield replace(site(call, change, "yes", None, "maybe"), is_ordinary=True)
                continue
            for fix, age in (_results if change == "results" else _FIXES[name])(context, node, call):
                # Each helper leaves another object as it behaves.
                is_tolerant = not keyword_of(call, "return_info")
                if age == "yes" and not may_hold_one(context, node.value, name):
                    age = age_out_of_sight(context, "dones" if name == "seed" else change, has_signs=affected == "yes")
                found = replace(site(call, change, age, fix, affected), tolerant=fix if is_tolerant else None)
                if name == "seed" and arguments_of(call) and gym_predates(context, "stream") == "maybe":
                    found = replace(found, message=f"{found.message}. {message_of('undated_stream')}", differs=True)
                yield replace(found, is_ordinary=age != "yes" and not is_sighted and _is_unlikely(context, node))
    for call in library_calls(context, "copy.deepcopy"):
        makers = map(maker_of, context.values.of(module, call.args[0])) if call.args else ()
        groups = tuple(f"{pettingzoo.PACKAGE}.{each}." for each in pettingzoo.rows()["change"]["deepcopy"]["groups"])
        if any(each.startswith(groups) for each in makers) and predates(context, "deepcopy") == "yes":
            yield site(call, "deepcopy", "yes", None)


def _stays(context: Context, node: ast.Attribute) -> bool:
    """An AEC env's step and reset give nothing, and the project's own `seed` and `render` keep their parameters."""
    values = context.values.of(context.module, node.value) - {NONE}
    classes = [(class_of(each), each) for each in values]
    if node.attr in ("step", "reset"):
        apis = {api_of(base_of(context, cls) if cls else maker_of(each)) for cls, each in classes}
        call = call_of(context.module, node)
        return apis == {"aec"} and not (call and keyword_of(call, "return_info"))
    if node.attr == "last" or not classes:
        return False
    return all(cls and _has_own(context, cls, node.attr, isinstance(each, Super)) for cls, each in classes)


def _has_own(context: Context, cls: Class, name: str, is_super: bool) -> bool:
    envs = survey(context)
    return any(envs.defines(each, name) for each in envs.own_lineage(cls)[is_super:])


def _is_method(context: Context, node: ast.Attribute) -> bool:
    return node.attr != "seed" or isinstance(context.module.parent(node), ast.Call)


def _may_be_one(context: Context, node: ast.Attribute, call: ast.Call) -> bool:
    """The receiver is out of sight, so the call itself must fit."""
    module, count = context.module, len(arguments_of(call))
    if node.attr == "last":
        is_indexed = isinstance(literal(getattr(module.parent(call), "slice", None)), int)
        return width_of(module, call) == 4 or (not count and (is_indexed or _is_variable(node.value)))
    uses = context.graph.aliases.uses
    if node.attr == "step":
        is_like = width_of(module, call) == 4 or bool(uses(module, node.value, "reset"))
        return count == 1 and (is_like or is_not_gyms(context, node.value, "step"))
    if not is_not_gyms(context, node.value, node.attr):
        return False
    if node.attr == "reset":
        return not call.args
    if node.attr == "render":
        return not count or string_of(argument(call, 0, "mode")) is not None or bool(uses(module, node.value, "reset"))
    draws = any(uses(module, node.value, each) for each in _OF_GENERATORS)
    return count == 1 and not draws and bool(uses(module, node.value, "reset") or _is_variable(node.value))


def _is_unlikely(context: Context, node: ast.Attribute) -> bool:
    """The project shows today's API, or has other envs that step with four values."""
    is_shared = node.attr == "step" and not is_not_gyms(context, node.value, "step")
    return is_shared or predates(context, _CHANGES[node.attr]) == "no"


def _is_variable(node: ast.expr) -> bool:
    """As against `env.action_space(agent)` or `table.groupby(key)`."""
    return not isinstance(node, ast.Call)


def _results(context: Context, node: ast.Attribute, call: ast.Call) -> Iterator[tuple[Fix | None, Answer]]:
    module, name = context.module, "with_done" if node.attr == "last" else "with_dones"
    parent, target = module.parent(call), unpacked(module, call)
    width = len(target.elts) if target and ast.Starred not in map(type, target.elts) else None
    is_start = isinstance(parent, ast.Subscript) and literal(parent.slice) in (0, 1)
    if is_dropped(context, call) or is_start or width not in (None, 4) or is_passed_to(context, parent, name):
        return
    age = "yes" if width else predates(context, "results")
    if age == "yes" and not _is_handed_on(context, node, call):
        yield passed_to_helper(context, name, call, layer=0), age


def _is_handed_on(context: Context, node: ast.Attribute, call: ast.Call) -> bool:
    """An env returns it from its own method of the same name, which is to give today's values too."""
    module, scope = context.module, context.module.index.scope_at[call].node
    owner = module.parent(scope) if getattr(scope, "name", None) == node.attr else None
    is_returned = isinstance(module.parent(call), ast.Return)
    return is_returned and isinstance(owner, ast.ClassDef) and bool(base_of(context, Class(module, owner)))


def _reset(context: Context, node: ast.Attribute, call: ast.Call) -> Iterator[tuple[Fix | None, Answer]]:
    module, asked = context.module, keyword_of(call, "return_info")
    parent = module.parent(call)
    if len(call.args) > 1 and not has_stars(call) and predates(context, "reset") == "yes":
        yield None, "yes"  # The second was return_info, and is options.
        return
    is_first = isinstance(parent, ast.Subscript) and literal(parent.slice) == 0
    is_fine = is_dropped(context, call) or width_of(module, call) == 2 or _is_handed_on(context, node, call)
    if asked:
        fix, form = Fix((dropping(module, call, "return_info"),)), module.text(asked.value)
        rest = "" if form == "False" else ", " + form.replace("{", "{{").replace("}", "}}")
        wrapped = Fix() if is_fine else passed_to_helper(context, "without_infos", call, "{}" + rest)
        yield Fix.joined([fix, wrapped]), "yes"
    elif not is_fine and not is_passed_to(context, parent, "without_infos"):
        age = predates(context, "reset")
        is_open = age == "maybe" and not is_first and is_env(context, node.value, "reset") == "yes"
        if age == "yes" or (is_open and predates(context, "dones") != "no" and not _is_split(context, call)):
            yield passed_to_helper(context, "without_infos", call, layer=0), age


def _is_split(context: Context, call: ast.Call) -> bool:
    """Its result is kept in a variable, and later taken as two values."""
    return any(width_of(context.module, each) == 2 for each in reads_of_result(context.names, context.module, call))


def _seed(context: Context, node: ast.Attribute, call: ast.Call) -> Iterator[tuple[Fix | None, Answer]]:
    if predates(context, "dones") != "yes" and not may_hold_one(context, node.value, "seed"):
        return
    fixes = [method_as_helper(context, "seed_agents", call, layer=1)]
    if gym_predates(context, "stream") == "yes" and arguments_of(call):
        stream, needs = helper(context, "old_np_random", call)
        fixes += [Fix((adding(context.module, call, f"np_random={stream}"),), needs.needs)]
    yield None if _is_unbound(context, node) else Fix.joined(fixes), "yes"


def _render(context: Context, node: ast.Attribute, call: ast.Call) -> Iterator[tuple[Fix | None, Answer]]:
    age, mode = predates(context, "render"), argument(call, 0, "mode")
    if may_hold_one(context, node.value, "render"):
        takes_mode = bool(arguments_of(call))
    else:  # Another library's env may take anything there, such as a state and a size.
        takes_mode = mode is not None and len(arguments_of(call)) == 1
    is_shown = takes_mode and not has_stars(call) and is_env(context, node.value, "render") == "yes"
    if age == "yes" or is_shown:
        yield None if _is_unbound(context, node) else method_as_helper(context, "render_agents", call), "yes"


def _is_unbound(context: Context, node: ast.Attribute) -> bool:
    """As in `BaseWrapper.seed(self, seed)`."""
    return api_of(context.names.path(context.module, node.value) or "") is not None


_FIXES = {"reset": _reset, "seed": _seed, "render": _render}

RULE = Rule(
    name="pettingzoo-call",
    summary="Keep what a PettingZoo env's `last`, `step`, `reset`, `seed` and `render` took and gave.",
    description="""\
The spaces of the library's envs are gymnasium's, so their `seed` becomes `seed_space`, and their `n` and samples go
through `plain_int`.

`with_done` and `with_dones` join the two flags of `last` and of a parallel `step`, and `without_infos` takes the
observations of a parallel `reset`. `env.seed(seed)` becomes `seed_agents(env, seed)`, which starts the same stream,
and `env.render(mode)` becomes `render_agents(env, mode)`, which needs no `render_mode`.

A method that is handed out without a call is reported: wrap its calls in the same helpers. So is a `deepcopy` of a
classic or particle env, which no longer has the state of the game.""",
    example=Example(
        before=(
            _EXAMPLE := """\
from pettingzoo.classic import rps_v2

step = rps_v2.parallel_env().step
"""
        ),
        after=_EXAMPLE,
        source=("pettingzoo==1.17",),
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=WORDS,
)
