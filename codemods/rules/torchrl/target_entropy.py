"""A fault of some releases that an older `--to` can lead into."""

from __future__ import annotations

from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import keyword_of, literal
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions

_BROKEN, _MENDED = Version("0.6.0"), Version("0.11.0")
_EXAMPLE = "from torchrl.objectives import SACLoss\n\nloss = SACLoss(actor, qvalue)\n"


def check(context: Context) -> Iterator[Proposal]:
    versions = context.versions
    if versions.targets["torchrl"] >= _MENDED or versions.crosses("torchrl", _BROKEN) != "yes":
        return
    for call in constructions(context, "torchrl.objectives.SACLoss"):
        given = keyword_of(call.node, "target_entropy")
        if given is None or literal(given.value) == "auto":
            message = (
                f"On torchrl {versions.targets['torchrl']}, SAC's automatic target entropy is -1 whatever the action's "
                f"size. Pass minus that size as `target_entropy`, or move to {_MENDED} or later."
            )
            yield Proposal(call.node, "manual", message)


RULE = Rule(
    name="torchrl-target-entropy",
    summary="Report a `SACLoss` that would get a wrong target entropy on the target release.",
    description="Some releases, such as the example's target 0.8, take -1 for the automatic target entropy.",
    gate=(Crosses("torchrl", _BROKEN),),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.5",), target=("torchrl==0.8",)),
    check=check,
    needs_any=("SACLoss",),
)
