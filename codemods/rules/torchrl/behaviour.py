"""Uses of TorchRL and tensordict that mean something else today, although their names are right."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl import epsilon, spec_subclass
from rl_migrate.codemods.rules.torchrl._shared.caution_sites import is_hit, rows_for
from rl_migrate.codemods.rules.torchrl._shared.cautions import from_rows, is_old, wording
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM
from rl_migrate.codemods.rules.torchrl._shared.settled import is_settled
from rl_migrate.codemods.rules.torchrl._shared.sites import per_file
from rl_migrate.compat import catalogue

_EXAMPLE = """\
from torchrl.objectives import LossModule


def place(loss: LossModule):
    return loss.device
"""


@per_file
def check(context: Context) -> Iterator[Suspect]:
    rewritten = {site.at for rule in (epsilon, spec_subclass) for site in rule.check(context) if site.affected != "no"}
    return (site for site in from_rows(None, context) if site.at not in rewritten and not is_settled(context, site.at))


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for target in config.targets:
        for row in rows_for(target.path.text, "call"):
            if (
                not row.rule
                and is_hit(row, target.names)
                and (answer := is_old(target.path.text, row, versions)) != "no"
            ):
                yield Proposal(target.path.start, "manual", wording(row) + ("" if answer == "yes" else f" {PASS_FROM}"))


RULE = Rule(
    name="torchrl-behaviour",
    summary="Report uses that a rename alone would leave meaning something else.",
    description="""\
For example: `MemoryMappedTensor` has other constructors than `MemmapTensor` had, and a loss has no `device`.
It covers the members of classes that are gone, where the object is known to be TorchRL's, and overrides that
nothing calls any more. Each finding says what to write.

Once you have dealt with one that still matches, silence it with an ignore comment or raise the pin.

It applies where the change may lie between the source and the target release.""",
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.1.1",)),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
