"""Tests of a spec's `space` for None or infinity, by which code used to know an unbounded spec."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rl_migrate.codemods.analysis.copies import TORCHRL_HELPERS
from rl_migrate.codemods.analysis.kinds import Instance, Value
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import imports_torchrl
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance, may_be_affected, on_receiver, possibilities
from rl_migrate.codemods.rules.torchrl._shared.sites import made_at
from rl_migrate.compat.catalogue.changes import change

_LIMITS = change("torchrl-spec-limits")
_PRESENCE = change(_LIMITS.rule, "presence")
_UNBOUNDED = "torchrl.data.UnboundedContinuous"


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    reads = [node for node in module.attributes.get("space", ()) if isinstance(node.ctx, ast.Load)]
    for node in reads if context.names.shared(imports_torchrl) else ():
        uses = [(where, each, where.parent(each)) for where, each in context.graph.uses(module, node).readers]
        asks_infinity = any(_asks_infinity(context, where, use) for where, _, use in uses)
        asks_box = any(_asks_box(use) for _, _, use in uses)
        asks_presence = asks_box or any(_asks_none(reader, use) for _, reader, use in uses)
        if not (asks_infinity or asks_presence):
            continue
        found = possibilities(context.values, module, node.value, partial(_may_be_unbounded, context))
        if may_be_affected(found):
            # Whether the old spec had a box went by how its shape was spelled, which today's does not remember.
            message, fix = (_PRESENCE.message, None) if asks_presence else (_LIMITS.message, _endless(context, node))
            # Anything may have a `space` that is None, but few have one with bounds. The helper takes any object.
            affected = [True] if any(found) or asks_infinity or asks_box else found
            is_old = crosses(context, _LIMITS)
            yield on_receiver(node, affected, is_old, message, fix, is_ordinary=True, settles=(node,))


def _endless(context: Context, node: ast.Attribute) -> Fix:
    helper, needs = spell(context, f"{TORCHRL_HELPERS}.endless_space", node, None)

    def through(text: str) -> str:
        return f"{helper}({text.removesuffix(node.attr).rstrip().removesuffix('.')})"

    return replace(needs, edits=(changing(context.module, node, through),))


def _may_be_unbounded(context: Context, value: Value) -> bool:
    """It is of that class, or known only by one of its bases."""
    paths = context.values.tensordicts.bases(value) if isinstance(value, Instance) else []
    return is_instance(context, value, _UNBOUNDED) or any(derives(_UNBOUNDED, path) for path in paths)


def _asks_infinity(context: Context, module: Module, use: ast.AST) -> bool:
    if not isinstance(use, ast.Attribute) or use.attr not in _LIMITS.names["bounds"]:
        return False
    return any(_meets_infinity(context, *each) for each in context.graph.uses(module, use).readers)


def _asks_box(use: ast.AST) -> bool:
    if not isinstance(use, ast.Call) or last_name(use.func) not in ("isinstance", "hasattr", "getattr"):
        return False
    asked = {last_name(each) or string_of(each) for given in use.args[1:2] for each in ast.walk(given)}
    return not asked.isdisjoint({*_LIMITS.names["bounds"], *_LIMITS.names["boxes"]})


def _asks_none(reader: ast.expr, parent: ast.AST) -> bool:
    if isinstance(parent, ast.Compare):
        return any(isinstance(each, ast.Constant) and each.value is None for each in (parent.left, *parent.comparators))
    is_negated = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)
    return is_negated or isinstance(parent, ast.BoolOp) or getattr(parent, "test", None) is reader


def _meets_infinity(context: Context, module: Module, bound: ast.expr) -> bool:
    for outer in module.ancestors(bound):
        if isinstance(outer, ast.stmt):
            break
        if isinstance(outer, ast.Call) and last_name(outer.func) in _LIMITS.names["tests"]:
            return True
        if isinstance(outer, ast.Compare):
            named = (each for each in ast.walk(outer) if isinstance(each, ast.Name))
            sides = (outer, *(made for each in named for _, made in made_at(context, each, module)))
            return any(_is_infinity(each) for side in sides for each in ast.walk(side))
    return False


def _is_infinity(node: ast.AST) -> bool:
    return (last_name(node) or (string_of(node) or "").lstrip("+-")) in _LIMITS.names["infinities"]


RULE = Rule(
    name=_LIMITS.rule,
    summary="Keep a test for an unbounded spec true, where it asks the spec's `space`.",
    description="""\
The `space` of an unbounded spec was None or had infinite bounds. It now holds the limits of the dtype. Where a bound is
tested for infinity, the read goes through the helper `endless_space`, which leaves any other spec and object alone. The
spec may come from an env, and the test may be in another function.

A test for None, or for the class of the `space`, is reported: its old answer went by how the shape was spelled.""",
    gate=crossing(_LIMITS),
    example=Example(
        before="""\
from torchrl.envs import GymEnv

is_open = GymEnv("Pendulum-v1").reward_spec.space.high.isinf()
""",
        after="""\
import torchrl
from torchrl.envs import GymEnv

is_open = endless_space(GymEnv("Pendulum-v1").reward_spec).high.isinf()
""",
        source=("torchrl==0.5",),
    ),
    check=check,
    needs_any=("space",),
)
