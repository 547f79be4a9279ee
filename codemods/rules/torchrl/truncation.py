"""Value targets at a time limit: before torchrl 0.2.0 they treated it as the end of the episode."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import call_of, keyword_of
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.follow_ups import Handle, is_dropped, sets_up_another
from rl_migrate.codemods.rules.torchrl._shared.gates import PASS_FROM
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance
from rl_migrate.codemods.rules.torchrl._shared.sites import project_says
from rl_migrate.codemods.rules.torchrl.loss_setup import ESTIMATOR, REORDERS, built_here, built_later, handle_for
from rl_migrate.compat.catalogue.changes import TRUNCATION

_SPLIT = Version(TRUNCATION.changed)
_ON_POLICY = tuple(f"torchrl.objectives.{name}Loss" for name in ("A2C", "PPO", "Reinforce"))
_OFF_POLICY = (
    *(f"torchrl.objectives.{name}Loss" for name in "DDPG DQN DistributionalDQN DiscreteSAC IQL REDQ SAC TD3".split()),  # noqa: SIM905
    "torchrl.objectives.deprecated.REDQLoss_deprecated",
)
_TIME_LIMITS = (
    *("GymEnv", "GymWrapper", "DMControlEnv", "DMControlWrapper", "HabitatEnv", "MultiThreadedEnv", "VmasEnv"),
    *("D4RLExperienceReplay", "transformed_env_constructor", "parallel_env_constructor"),
)
_COUNTERS = ("StepCounter", "max_frames_per_traj")
_MESSAGE = (
    "Since torchrl 0.2.0, value targets bootstrap through an env's time limit, where they stopped at every done. "
    '`set_keys(terminated="done")` keeps the old targets; today\'s usually learn better.'
)
_COUNTED = "The project also cuts episodes with a step count, through which they did bootstrap and would no longer."


def check(context: Context) -> Iterator[Proposal]:
    crosses = context.versions.crosses("torchrl", _SPLIT)
    if crosses == "no" or not _meets_time_limits(context):
        return
    for call in (*built_here(context), *built_later(context)):
        if not all(any(derives(e.path, base) for base in (ESTIMATOR, *_ON_POLICY, *_OFF_POLICY)) for e in call.callees):
            continue
        if any(each.taken is not None for each in call.callees) or _is_given_advantages(context, call):
            continue
        handle = None if call.is_partial else handle_for(context, call)
        if not is_dropped(context.module, call.node) and not _is_settled(context, call, handle):
            yield _proposal(context, call, handle, crosses == "yes")


def _proposal(context: Context, call: Invocation, handle: Handle | None, is_old: bool) -> Proposal:
    doubts = [
        *([_COUNTED] if project_says(context, *_COUNTERS) else []),
        *([REORDERS] if handle and handle.reorders else []),
        *([] if call.certain else ["This call may also reach something else."]),
        *([] if is_old else [PASS_FROM]),
    ]
    message = " ".join([_MESSAGE, *doubts])
    if handle is None:
        return Proposal(call.node, "manual", message)
    line = f"{handle.name}.set_keys(terminated={quoted(context.module, 'done', call.node)})"
    return Proposal(call.node, "unsafe" if doubts else "fix", message, Fix(handle.followed_by(lambda: [line], 1)), True)


def _meets_time_limits(context: Context) -> bool:
    """An env that the project writes itself, and data that it builds by hand, have only `done`."""
    takes_envs = project_says(context, "rollout", "SyncDataCollector", "MultiSyncDataCollector", "Collector")
    return project_says(context, *_TIME_LIMITS) or (takes_envs and not project_says(context, "_step"))


def _is_given_advantages(context: Context, call: Invocation) -> bool:
    """Such a loss computes no targets in a project that runs an estimator of its own."""
    is_on_policy = all(any(derives(each.path, base) for base in _ON_POLICY) for each in call.callees)
    return (
        is_on_policy
        and not _chooses_estimator(context)
        and any(
            call_of(module, node) and derives(context.names.path(module, node) or "", ESTIMATOR)
            for name in ("GAE", "TDEstimate", "TDLambdaEstimate", "TD0Estimator", "TD1Estimator", "TDLambdaEstimator")
            for module, node in context.names.project.mentions(name)
        )
    )


def _chooses_estimator(context: Context) -> bool:
    """A discount alone is no choice: `torchrl-loss-setup` writes that for the `gamma=` which every loss took."""
    calls = (call_of(module, node) for module, node in context.names.project.mentions("make_value_estimator"))
    return project_says(context, "value_estimator") or any(
        each is None or each.args or {keyword.arg for keyword in each.keywords} != {"gamma"} for each in calls
    )


def _is_settled(context: Context, call: Invocation, handle: Handle | None) -> bool:
    """The project chooses the key itself, for this object or for one of its class that may be the same."""
    paths = [each.path for each in call.callees]
    for module, node in context.names.project.mentions("set_keys"):
        use = call_of(module, node)
        if isinstance(node, ast.Attribute) and use and keyword_of(use, "terminated"):
            if handle and module is context.module and module.text(node.value) == handle.name:
                if module.statement(use) in module.block(handle.statement):
                    return True
            elif not sets_up_another(context, call.node, module, node, *paths) and any(
                is_instance(context, each, *paths) for each in context.values.of(module, node.value)
            ):
                return True
    return False


RULE = Rule(
    name="torchrl-truncation",
    summary="Keep value targets from bootstrapping through a time limit, as before torchrl 0.2.0.",
    description="""\
Old releases had one `done` flag, and cut the return wherever it was set. The rule makes losses and estimators read that
flag again. Ignore it to get today's targets, which are the correct ones for a time limit.

`StepCounter` and `max_frames_per_traj` did not set the old flag and do set today's, so the fix is `unsafe` in a project
that uses either. A project whose envs are all its own is left alone.""",
    gate=(Crosses("torchrl", _SPLIT),),
    example=Example(
        before="""\
from torchrl.envs import GymEnv
from torchrl.objectives.value import GAE

advantage = GAE(gamma=0.9, lmbda=0.8, value_network=critic)
advantage(GymEnv("Pendulum-v1").rollout(200))
""",
        after="""\
from torchrl.envs import GymEnv
from torchrl.objectives.value import GAE

advantage = GAE(gamma=0.9, lmbda=0.8, value_network=critic)
advantage.set_keys(terminated="done")
advantage(GymEnv("Pendulum-v1").rollout(200))
""",
        source=("torchrl==0.1.1",),
    ),
    check=check,
    needs_any=("torchrl",),
)
