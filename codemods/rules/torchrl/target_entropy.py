"""A fault of some releases that an older `--to` can lead into."""

from __future__ import annotations

from functools import partial

from rl_migrate.codemods.rules.base import Example, Rule
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, gate_of

_NAME = "torchrl-target-entropy"
_EXAMPLE = "from torchrl.objectives import SACLoss\n\nloss = SACLoss(actor, qvalue)\n"


RULE = Rule(
    name=_NAME,
    summary="Report a `SACLoss` that would get a wrong target entropy on the target release.",
    description="Some releases, such as the example's target 0.8, take -1 for the automatic target entropy.",
    gate=gate_of(_NAME),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.5",), target=("torchrl==0.8",)),
    check=partial(from_rows, _NAME),
    needs_any=("SACLoss",),
)
