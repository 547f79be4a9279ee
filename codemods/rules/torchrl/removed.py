"""Names of TorchRL and tensordict that have no successor."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.project.hydra import HydraConfig
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl._shared.leftovers import leftovers
from rl_migrate.codemods.rules.torchrl._shared.path_changes import change_of_dotted
from rl_migrate.codemods.rules.torchrl._shared.path_sites import path_sites
from rl_migrate.compat import catalogue

_EXAMPLE = """\
from torchrl.trainers.helpers import make_ppo_loss

loss = make_ppo_loss(model, cfg)
"""


def check(context: Context) -> Iterator[Proposal]:
    moves = list(leftovers(context))
    gone = {each.at for each in moves}
    yield from (site for site in context.shared(path_sites) if site.kind == "manual" and site.at not in gone)
    yield from moves


def check_yaml(config: HydraConfig, versions: Versions) -> Iterator[Proposal]:
    for path in (*config.references, *config.mentions):
        if (change := change_of_dotted(path.text, versions)) and not change.new:
            yield Proposal(path.start, "manual", change.message)


RULE = Rule(
    name="torchrl-removed",
    summary="Report the names that the target release lacks, with what to write instead.",
    description="""\
Covers removed names, those that still import but raise when they are built (reported at each call too), those that
came after an older target, and an old name in a place that cannot be edited, such as the target of an assignment.
It also reports an old name that is kept until the findings on its uses are settled.

An import that fails would stop its whole module. One that nothing uses is dropped, and one that only functions use is
moved to the statements that need it, where it is reported. An import stays if it may be a re-export, or stands in a
`try` or an `if`.

It applies where the target release lacks the name.""",
    example=Example(before=_EXAMPLE, after=_EXAMPLE),
    check=check,
    check_yaml=check_yaml,
    needs_any=catalogue.PACKAGES,
)
