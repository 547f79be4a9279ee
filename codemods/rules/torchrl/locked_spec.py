"""Changes made in place to an env's specs, which are locked."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import called_method
from rl_migrate.codemods.analysis.models.accesses import access_of
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.statements import after, before
from rl_migrate.codemods.rules._shared.variables import fresh
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.receivers import (
    is_instance,
    may_be_a,
    may_be_affected,
    on_receiver,
    values_at,
)
from rl_migrate.codemods.rules.torchrl._shared.sites import is_plain, same_text
from rl_migrate.codemods.rules.torchrl._shared.syntax import neighbours
from rl_migrate.compat.catalogue.changes import LOCKED_SPEC

_MESSAGE = LOCKED_SPEC.message


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    if "set_spec_lock_" in module.attributes or "unlock_" in module.attributes:
        return
    changes: dict[ast.stmt, ast.Attribute] = {}
    for node in (node for name in LOCKED_SPEC.names["specs"] for node in module.attributes.get(name, ())):
        statement = module.statement(node)
        if isinstance(statement, ast.stmt) and _is_changed(module, node) and _is_locked(context, node):
            changes[statement] = node
        elif any(_is_changed(*each) for each in _aliases(context, node)) and _is_locked(context, node):
            yield _site(context, node, f"{_MESSAGE} This one is changed through its variable.", None)
    while changes:
        first = min(changes, key=module.span)
        run, spec = [first], changes.pop(first)
        for statement in neighbours(module, first)[1]:
            if statement not in changes or not same_text(changes[statement], spec):
                break
            run.append(statement)
            del changes[statement]
        yield _through_a_clone(context, spec, run)


def _is_locked(context: Context, spec: ast.Attribute) -> bool:
    """An env locks its specs when its constructor returns."""
    if not may_be_affected(may_be_a(context, "env", spec.value)):
        return False
    function = context.module.index.scope_at[spec].node
    if not isinstance(function, ast.FunctionDef) or not isinstance(context.module.parent(function), ast.ClassDef):
        return True
    is_own = [ast.unparse(spec.value)] == [each.arg for each in function.args.args[:1]]
    is_derived = any(is_instance(context, env, "torchrl.envs.TransformedEnv") for env in values_at(context, spec.value))
    mentions = [] if function.name == "__init__" else context.names.project.mentions(function.name)
    callers = {getattr(module.index.scope_at[node].node, "name", "") for module, node in mentions} or {function.name}
    return not is_own or is_derived or callers != {"__init__"}


def _aliases(context: Context, spec: ast.Attribute) -> list[tuple[Module, ast.expr]]:
    return context.graph.uses(context.module, spec).readers[1:] if isinstance(spec.ctx, ast.Load) else []


def _is_changed(module: Module, spec: ast.expr) -> bool:
    while (entry := access_of(module, spec)) and isinstance(entry.node, ast.Subscript):
        if entry.is_write:
            return isinstance(module.parent(entry.node), ast.Assign | ast.Delete)
        spec = entry.node
    call = called_method(module, spec)
    return call is not None and last_name(call.func) in ("set", "update") and isinstance(module.parent(call), ast.Expr)


def _through_a_clone(context: Context, spec: ast.Attribute, run: list[ast.stmt]) -> Suspect:
    if not is_plain(spec):
        return _site(context, spec, _MESSAGE, None)
    module, name = context.module, fresh(context, f"new_{spec.attr}", spec)
    same = [node for node in module.attributes[spec.attr] if same_text(node, spec)]
    edits = (
        before(module, run[0], [f"{name} = {module.text(spec)}.clone()"]),
        *(Edit(*module.span(node), lambda _: name) for node in same if module.statement(node) in run),
        after(module, run[-1], [f"{module.text(spec)} = {name}"]),
    )
    earlier = (node for node in same if module.span(node) < module.span(spec))
    names = (use for node in earlier for where, use in _aliases(context, node) if where is module)
    if any(module.span(use) > module.span(spec) and isinstance(use, ast.Name) for use in names):
        return suspect(spec, "yes", _MESSAGE, Fix(edits), "A variable that holds the spec will miss the change.")
    return _site(context, spec, _MESSAGE, Fix(edits))


def _site(context: Context, spec: ast.Attribute, message: str, fix: Fix | None) -> Suspect:
    """On an env the change raises today, so it dates the code."""
    envs = may_be_a(context, "env", spec.value)
    return on_receiver(spec, envs, "yes" if any(envs) else crosses(context, LOCKED_SPEC), message, fix)


RULE = Rule(
    name="torchrl-locked-spec",
    summary="Change an env's spec through a clone.",
    description="""\
Covers item assignment, `del`, `set` and `update` on a composite spec that is read from an env in the same statement.
A change through a variable is reported.
The env's own constructor, and a file that unlocks specs itself, are left alone.""",
    gate=crossing(LOCKED_SPEC),
    example=Example(
        before="""\
from torchrl.envs import GymEnv

env = GymEnv("Pendulum-v1")
env.observation_spec["goal"] = goal
""",
        after="""\
from torchrl.envs import GymEnv

env = GymEnv("Pendulum-v1")
new_observation_spec = env.observation_spec.clone()
new_observation_spec["goal"] = goal
env.observation_spec = new_observation_spec
""",
        source=("torchrl==0.5",),
    ),
    check=check,
    needs_any=("torchrl",),
)
