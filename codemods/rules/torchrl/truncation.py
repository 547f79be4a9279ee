"""Value targets at a time limit, which they treated as the end of the episode."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import call_of, keyword_of
from rl_migrate.codemods.analysis.models.torchrl import derives
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import quoted
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.follow_ups import Handle, is_dropped, sets_up_another
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation
from rl_migrate.codemods.rules.torchrl._shared.receivers import is_instance
from rl_migrate.codemods.rules.torchrl._shared.sites import project_calls, project_says
from rl_migrate.codemods.rules.torchrl.loss_setup import ESTIMATOR, REORDERS, built_here, built_later, handle_for
from rl_migrate.compat.catalogue.changes import TRUNCATION

_NAMES = TRUNCATION.names
_COUNTED = "The project also cuts episodes with a step count, through which they did bootstrap and would no longer."


def check(context: Context) -> Iterator[Suspect]:
    for call in (*built_here(context), *built_later(context)) if _meets_time_limits(context) else ():
        if not _builds(call, ESTIMATOR, *_NAMES["on_policy"], *_NAMES["off_policy"]):
            continue
        if any(callee.taken is not None for callee in call.callees) or _is_given_advantages(context, call):
            continue
        handle = None if call.is_partial else handle_for(context, call)
        if not is_dropped(context.module, call.node) and not _is_settled(context, call, handle):
            yield _site(context, call, handle)


def _builds(call: Invocation, *bases: str) -> bool:
    return all(any(derives(callee.path, base) for base in bases) for callee in call.callees)


def _site(context: Context, call: Invocation, handle: Handle | None) -> Suspect:
    doubts = [
        *([_COUNTED] if _limits_steps(context) else []),
        *([REORDERS] if handle and handle.reorders else []),
        *([] if call.certain else ["This call may also reach something else."]),
    ]
    choice = f"set_keys(terminated={quoted(context.module, 'done', call.node)})"
    fix = Fix(handle.followed_by(lambda: [f"{handle.name}.{choice}"], 1)) if handle else None
    return suspect(call.node, crosses(context, TRUNCATION), TRUNCATION.message, fix, " ".join(doubts), differs=True)


def _limits_steps(context: Context) -> bool:
    counters = (call_of(module, node) for module, node in context.names.project.mentions("StepCounter"))
    has_limit = any(each is None or each.args or each.keywords for each in counters)
    return has_limit or project_says(context, "max_frames_per_traj")


def _meets_time_limits(context: Context) -> bool:
    """An env that the project writes itself, and data that it builds by hand, have only `done`."""
    takes_envs = project_says(context, *_NAMES["runs_envs"]) and not project_says(context, "_step")
    return takes_envs or project_says(context, *_NAMES["time_limits"])


def _is_given_advantages(context: Context, call: Invocation) -> bool:
    """Such a loss computes no targets in a project that runs an estimator of its own."""
    if not _builds(call, *_NAMES["on_policy"]) or _chooses_estimator(context):
        return False
    calls = project_calls(context.names.project, *_NAMES["estimators"])
    return any(derives(context.names.path(module, each.func) or "", ESTIMATOR) for module, each in calls)


def _chooses_estimator(context: Context) -> bool:
    """A discount alone is no choice: `torchrl-loss-setup` writes that for the `gamma=` which every loss took."""
    calls = (call_of(module, node) for module, node in context.names.project.mentions("make_value_estimator"))
    return project_says(context, "value_estimator") or any(
        each is None or each.args or {keyword.arg for keyword in each.keywords} != {"gamma"} for each in calls
    )


def _is_settled(context: Context, call: Invocation, handle: Handle | None) -> bool:
    """The project chooses the key itself, for this object or for one of its class that may be the same."""
    paths = [each.path for each in call.callees]
    for module, use in project_calls(context.names.project, "set_keys"):
        if isinstance(node := use.func, ast.Attribute) and keyword_of(use, "terminated"):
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
that sets a limit with either. A project whose envs are all its own is left alone.""",
    gate=crossing(TRUNCATION),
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
