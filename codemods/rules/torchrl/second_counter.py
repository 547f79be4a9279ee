"""A collector counted steps by itself, and now adds a `StepCounter`, which must be the env's only one."""

from __future__ import annotations

from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import keyword_of, literal
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules._shared.spelling import same_thing
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.sites import constructions, project_calls
from rl_migrate.compat.catalogue.changes import SECOND_COUNTER

_EXAMPLE = """\
from torchrl.collectors import Collector
from torchrl.envs import GymEnv, StepCounter, TransformedEnv

env = TransformedEnv(GymEnv("Pendulum-v1"), StepCounter())
collector = Collector(env, policy, frames_per_batch=100, max_frames_per_traj=50, split_trajs=False)
"""


def check(context: Context) -> Iterator[Proposal]:
    if crosses(context, SECOND_COUNTER) != "yes":
        return
    for call in constructions(context, "torchrl.collectors.BaseCollector"):
        limit = keyword_of(call.node, "max_frames_per_traj")
        if limit and literal(limit.value) not in (None, -1, 0) and context.names.shared(_builds_counter):
            yield Proposal(limit, "manual", SECOND_COUNTER.message)


def _builds_counter(names: Names) -> bool:
    paths = (names.path(module, call.func) for module, call in project_calls(names.project, "StepCounter"))
    return any(path and same_thing(path, "torchrl.envs.StepCounter") for path in paths)


RULE = Rule(
    name="torchrl-second-counter",
    summary="Report `max_frames_per_traj` in a project that has its own `StepCounter`.",
    description="""\
Today's collectors refuse the two together. Moving the limit into the env also cuts that env's other rollouts, such as
those of an evaluation, so it is left to you.""",
    gate=crossing(SECOND_COUNTER),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("torchrl==0.0.4",)),
    check=check,
    needs_any=("max_frames_per_traj",),
)
