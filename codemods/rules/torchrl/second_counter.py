"""A collector counted steps by itself, and now adds a `StepCounter`, which must be the env's only one."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, keyword_of, literal
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules._shared.spelling import same_thing
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.gates import between
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions

_MESSAGE = (
    "Since torchrl 0.1.1, max_frames_per_traj raises if the env has a StepCounter, and the project builds one. If it "
    "is in this env, pass the limit as that StepCounter's max_steps instead."
)
_EXAMPLE = """\
from torchrl.collectors import Collector
from torchrl.envs import GymEnv, StepCounter, TransformedEnv

env = TransformedEnv(GymEnv("Pendulum-v1"), StepCounter())
collector = Collector(env, policy, frames_per_batch=100, max_frames_per_traj=50, split_trajs=False)
"""


def check(context: Context) -> Iterator[Proposal]:
    if between(context.versions, "torchrl", None, "0.1.1") != "yes":
        return
    for call in constructions(context, "torchrl.collectors.BaseCollector"):
        limit = keyword_of(call.node, "max_frames_per_traj")
        if limit and literal(limit.value) not in (None, -1, 0) and context.names.shared(_builds_counter):
            yield Proposal(limit, "manual", _MESSAGE)


def _builds_counter(names: Names) -> bool:
    return any(
        call_of(module, node) and same_thing(names.path(module, node) or "", "torchrl.envs.StepCounter")
        for module, node in names.project.mentions("StepCounter")
    )


RULE = Rule(
    name="torchrl-second-counter",
    summary="Report `max_frames_per_traj` in a project that has its own `StepCounter`.",
    description="""\
Today's collectors refuse the two together. Moving the limit into the env also cuts that env's other rollouts, such as
those of an evaluation, so it is left to you.""",
    gate=(Crosses("torchrl", "0.1.1"),),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.0.4",)),
    check=check,
    needs_any=("max_frames_per_traj",),
)
