"""Attributes of TorchRL's objects that were renamed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of
from rl_migrate.codemods.analysis.kinds import NONE, Constant, Container, Value
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import members_at_stake
from rl_migrate.codemods.rules.torchrl._shared.members import assigns, lenders, stores_of
from rl_migrate.codemods.rules.torchrl._shared.path_changes import is_catalogued
from rl_migrate.codemods.rules.torchrl._shared.receivers import may_be_unknown
from rl_migrate.codemods.rules.torchrl.behaviour import member_rows
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Caution

_BOX = "torchrl.data.tensor_specs.Box"
_PASSED_AROUND = ("torchrl.envs.EnvBase", "torchrl.objectives.PPOLoss", "tensordict.TensorDictBase")


def check(context: Context) -> Iterator[Suspect]:
    module, known = context.module, {node: row for node, _, row in context.shared(member_rows)}
    for node, row in known.items():
        yield from _judged(context, node, node.value, row)
    for name, owner in _probes(context):
        paths = {path for each in context.values.of(module, owner) for path in lenders(context, each, str(name.value))}
        rows = (row for path in sorted(paths) for row in catalogue.cautions(path) if row.member == name.value)
        if found := next((each for each in rows if each.new_member), None):
            yield from _judged(context, name, owner, found)
    for row in (row for path in _PASSED_AROUND for row in catalogue.cautions(path) if row.new_member):
        for node in module.attributes.get(row.member or "", ()):
            is_open = node not in known and context.versions.crosses(row.package, row.changed) == "yes"
            if is_open and _may_be_the_librarys(context, node):
                yield from _renamed(context, node, row, False, is_ordinary=not _is_distinctive(row))
    for row in catalogue.cautions(_BOX):
        for node in module.attributes.get(row.member or "", ()):
            is_space = last_name(node.value) == "space"
            is_open = node not in known and (is_space or context.versions.crosses(row.package, row.changed) == "yes")
            if is_open and may_be_unknown(context.values, module, node.value):
                yield from _renamed(context, node, row, False, is_ordinary=not is_space)


def _judged(context: Context, node: ast.expr, owner: ast.expr, row: Caution) -> Iterator[Suspect]:
    name, owners = row.member or "", context.values.of(context.module, owner) - {NONE}
    is_certain = not any(_may_keep_it(context, each, row, isinstance(node, ast.Constant)) for each in owners)
    is_newer, modules = context.versions.crosses(row.package, row.changed) == "no", context.names.project.modules_with
    if is_newer and (not is_certain or any(any(stores_of(each, name)) for each in modules(name))):
        return  # Such code works, with another object's attribute or one that it has made itself.
    if not _tries_both(context.module, node, row):
        yield from _renamed(context, node, row, is_certain)


def _may_keep_it(context: Context, owner: Value, row: Caution, is_probe: bool) -> bool:
    """A read would have raised on the library's other objects, but a probe of the new name may find one there."""
    paths = lenders(context, owner, row.member or "")
    if assigns(context, owner, row.member or ""):
        return True
    if is_probe:
        return not any(row in catalogue.cautions(path) for path in paths)
    return not isinstance(owner, Container | Constant) and not any(map(is_catalogued, paths))


def _probes(context: Context) -> Iterator[tuple[ast.Constant, ast.expr]]:
    """The name and the object of a `hasattr` or `getattr`."""
    module = context.module
    for call in (call_of(module, each) for word in ("hasattr", "getattr") for each in module.index.reads.get(word, ())):
        name = call.args[1] if call and len(call.args) > 1 else None
        if call and isinstance(name, ast.Constant) and name.value in members_at_stake(context):
            yield name, call.args[0]


def _tries_both(module: Module, node: ast.expr, row: Caution) -> bool:
    """The code asks which of the two names the object has."""
    branches = (each for each in module.ancestors(node) if isinstance(each, ast.If | ast.IfExp))
    tested = (each for each in branches if {row.member, row.new_member} & set(map(string_of, ast.walk(each.test))))
    around = next(tested, module.statement(node) if isinstance(node, ast.Constant) else node)
    return any(row.new_member in (last_name(each), string_of(each)) for each in ast.walk(around))


def _is_distinctive(row: Caution) -> bool:
    """No other object is likely to have it, as a config has `entropy_coef`."""
    return (row.member or "").endswith(("_params", "_spec", "_key"))


def _may_be_the_librarys(context: Context, node: ast.Attribute) -> bool:
    """The analysis does not know the object, and the project has no attribute or method of that name."""
    for module in context.names.project.modules_with(node.attr):
        is_stored = any(isinstance(each.ctx, ast.Store) for each in module.attributes.get(node.attr, ()))
        if is_stored or any(
            node.attr in each.bindings for each in module.index.scope_of.values() if each.kind == "class"
        ):
            return False
    return may_be_unknown(context.values, context.module, node.value)


def _renamed(
    context: Context, node: ast.expr, row: Caution, is_certain: bool, is_ordinary: bool = False
) -> Iterator[Suspect]:
    if row.new_member and context.versions.targets[row.package] >= row.changed:
        message = f"Changed in {row.package} {row.changed}: {row.message}"
        old, new = row.member or "", row.new_member
        if isinstance(node, ast.Attribute):
            fix = Fix((rename_attribute(context, node, new),))
        else:
            fix = Fix((changing(context.module, node, lambda text: text.replace(old, new)),))
        doubt = "This may be another object's, or a subclass's own."
        yield Suspect(node, "yes" if is_certain else "maybe", message, fix, is_ordinary=is_ordinary, doubt=doubt)


RULE = Rule(
    name="torchrl-attribute",
    summary="Follow the attributes of TorchRL's objects that were renamed.",
    description="""\
`spec.space.minimum` becomes `spec.space.low`, `td.lock()` becomes `td.lock_()`, and `loss.actor` becomes
`loss.actor_network`, also as the name in `hasattr` and `getattr`. Code that tries both names stays. The fix is `unsafe`
where the object may be another than TorchRL's, or where a subclass makes the attribute itself.

It applies where the target release has dropped the old attribute.""",
    example=Example(
        before="""\
from torchrl.envs import GymEnv

top = GymEnv("Pendulum-v1").action_spec.space.maximum
""",
        after="""\
from torchrl.envs import GymEnv

top = GymEnv("Pendulum-v1").action_spec.space.high
""",
    ),
    check=check,
    needs_any=catalogue.PACKAGES,
)
