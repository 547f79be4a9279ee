"""The `dones` of an AEC env, and its methods that were named after them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.kinds import NONE, Class
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Answer, Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.envs import body_of, methods_in
from rl_migrate.codemods.rules.gym._shared.signatures import above_methods
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.codemods.rules.gym._shared.syntax import look_ups
from rl_migrate.codemods.rules.gym._shared.writing import around_receiver, helper, renaming
from rl_migrate.codemods.rules.pettingzoo._shared.dating import (
    FOR_TODAY,
    WORDS,
    age_out_of_sight,
    predates,
    shown_or_known,
    site,
)
from rl_migrate.codemods.rules.pettingzoo._shared.envs import api_of, base_of, class_of, is_env, is_plain, may_hold_one
from rl_migrate.compat.catalogue import pettingzoo

_CHANGE_A_DICT = ("update", "pop", "clear", "setdefault", "popitem")


def check(context: Context) -> Iterator[Suspect]:
    if shown_or_known(context, "dones") == "no":
        return
    module = context.module
    for old, new in pettingzoo.rows()["renamed_methods"].items():
        yield from (site(node, "dones", "yes", renaming(context, node, new)) for node in module.attributes.get(old, ()))
        for node in (each for each in module.all(ast.FunctionDef) if each.name == old):
            start = module.document.code.index(old.encode(), module.span(node)[0])
            yield site(node, "dones", "yes", Fix((Edit(start, start + len(old), new),)))
    for attribute in module.attributes.get("dones", ()):
        yield from _use(context, attribute)
    for call in look_ups(context, "dones"):
        if is_env(context, call.args[0], "dones") == "yes":
            yield site(call, "dones", predates(context, "dones"), None)
    for cls in (Class(module, each) for each in module.all(ast.ClassDef)):
        yield from _class(context, cls)


def _keeps_its_own(context: Context, cls: Class) -> bool:
    """Its `dones` are no part of the API."""
    envs = survey(context)
    is_parallel = api_of(base_of(context, cls)) == "parallel"
    return envs.defines(cls, "dones") and (is_parallel or envs.defines(cls, "terminations"))


def _use(context: Context, node: ast.Attribute) -> Iterator[Suspect]:
    module, affected = context.module, is_env(context, node.value, "dones")
    classes = [class_of(each) for each in context.values.of(module, node.value) - {NONE}]
    if affected == "no" or (classes and all(each and _keeps_its_own(context, each) for each in classes)):
        return
    parent = module.parent(node)
    is_written = not isinstance(node.ctx, ast.Load) or getattr(parent, "attr", None) in _CHANGE_A_DICT
    is_written |= isinstance(parent, ast.Subscript) and parent.value is node and not isinstance(parent.ctx, ast.Load)
    is_own = bool(classes) and all(each and is_plain(base_of(context, each)) for each in classes)
    is_held = may_hold_one(context, node.value, "dones")
    is_sighted = affected == "yes" or is_held
    age: Answer = "yes" if is_held else age_out_of_sight(context, "dones", is_sighted)
    if is_written or is_own:
        found = site(node, "dones", age, renaming(context, node, "terminations"), affected)
    else:
        name, needs = helper(context, "dones_of", node)
        fix = around_receiver(module, node, name + "({})", needs)
        is_stepped = is_sighted or context.graph.aliases.uses(module, node.value, "last")
        found = replace(site(node, "dones", age, fix, affected), tolerant=fix if is_stepped else None)
    if is_sighted or predates(context, "dones") == "yes":
        yield replace(found, is_ordinary=not is_sighted)


def _class(context: Context, cls: Class) -> Iterator[Suspect]:
    envs = survey(context)
    if not (envs.stores(cls, "dones") or "dones" in body_of(cls)):
        return
    base = base_of(context, cls)
    if api_of(base) != "aec" or _keeps_its_own(context, cls):
        return
    yield from (site(each.node, "dones", "yes", None) for each in body_of(cls).get("dones", ()))
    is_first = not any(envs.stores(each, "dones") for each in envs.own_lineage(cls)[1:])
    if is_plain(base) and is_first and methods_in(cls) and not envs.defines(cls, "truncations"):
        name, needs = helper(context, "no_truncations", cls.node)
        edit = above_methods(context.module, cls.node, [f"truncations = {name}()"])
        yield site(cls.node, "dones", "yes", Fix((edit,), needs.needs))


RULE = Rule(
    name="pettingzoo-dones",
    summary="Turn the `dones` of an AEC env into `terminations`.",
    description="""\
In your own env they are renamed, and the class gets `truncations = no_truncations()`: every end counts as a
termination until you set truncations yourself. A read on another env becomes `dones_of(env)`, which joins both flags.
`_was_done_step` and `_dones_step_first` get their new names.""",
    example=Example(
        before=(
            _EXAMPLE := """\
from pettingzoo import AECEnv


class Game(AECEnv):
    render_mode = None

    def skip(self):
        if self.dones[self.agent_selection]:
            self._was_done_step(None)
"""
        ),
        after=_EXAMPLE.replace("dones", "terminations").replace("_done_", "_dead_"),
    ),
    gate=FOR_TODAY,
    check=check,
    needs_any=WORDS,
)
