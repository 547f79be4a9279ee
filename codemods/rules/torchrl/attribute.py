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


def check(context: Context) -> Iterator[Proposal]:
    module, known = context.module, {node: row for node, _, row in context.shared(member_rows)}
    for node, row in known.items():
        owners = context.values.of(module, node.value)
        if not any(assigns(context, owner, node.attr) for owner in owners):
            yield from _renamed(context, node, row, UNKNOWN not in owners)
        elif context.versions.crosses(row.package, row.changed) != "no":
            yield from _renamed(context, node, row, False)
    for row in catalogue.cautions(_BOX):
        for node in module.attributes.get(row.member or "", ()):
            if node not in known and last_name(node.value) == "space" and context.values.is_unknown(module, node.value):
                yield from _renamed(context, node, row, False)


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
