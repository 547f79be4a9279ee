"""Attributes of TorchRL's objects that were renamed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.spelling import rename_attribute
from rl_migrate.codemods.rules.torchrl.behaviour import assigns, member_rows
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Caution

_BOX = "torchrl.data.tensor_specs.Box"
_PASSED_AROUND = ("torchrl.envs.EnvBase", "torchrl.objectives.PPOLoss", "tensordict.TensorDictBase")


def check(context: Context) -> Iterator[Proposal]:
    module, known = context.module, {node: row for node, _, row in context.shared(member_rows)}
    for node, row in known.items():
        owners = context.values.of(module, node.value)
        if not any(assigns(context, owner, node.attr) for owner in owners):
            yield from _renamed(context, node, row, UNKNOWN not in owners)
        elif context.versions.crosses(row.package, row.changed) != "no":
            yield from _renamed(context, node, row, False)
    for row in (row for path in _PASSED_AROUND for row in catalogue.cautions(path) if _is_distinctive(row)):
        for node in module.attributes.get(row.member or "", ()):
            is_open = node not in known and context.versions.crosses(row.package, row.changed) == "yes"
            if is_open and _may_be_the_librarys(context, node):
                yield from _renamed(context, node, row, False)
    for row in catalogue.cautions(_BOX):
        for node in module.attributes.get(row.member or "", ()):
            if node not in known and last_name(node.value) == "space" and context.values.is_unknown(module, node.value):
                yield from _renamed(context, node, row, False)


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
    return UNKNOWN in context.values.of(context.module, node.value)


def _renamed(context: Context, node: ast.Attribute, row: Caution, is_certain: bool) -> Iterator[Proposal]:
    if row.new_member and context.versions.targets[row.package] >= row.changed:
        message = f"Changed in {row.package} {row.changed}: {row.message}"
        fix = Fix((rename_attribute(context, node, row.new_member),))
        yield Proposal(
            node,
            "fix" if is_certain else "unsafe",
            message if is_certain else f"{message} This may be another object's, or a subclass's own.",
            fix,
        )


RULE = Rule(
    name="torchrl-attribute",
    summary="Follow the attributes of TorchRL's objects that were renamed.",
    description="""\
`spec.space.minimum` becomes `spec.space.low`, `td.lock()` becomes `td.lock_()`, and `loss.actor` becomes
`loss.actor_network`. The fix is `unsafe` where the analysis cannot show that the object is TorchRL's, or where a
subclass assigns the attribute itself.""",
    gate="the target release has dropped the old attribute",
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
