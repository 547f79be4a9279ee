"""The keys that stood at the root of a transition, or of a collector's batch."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of
from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.models.accesses import access_at
from rl_migrate.codemods.analysis.models.tensordicts import is_transition
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.rules.base import Answer, Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.torchrl._shared.changes import crosses, crossing
from rl_migrate.codemods.rules.torchrl._shared.gates import suspect
from rl_migrate.codemods.rules.torchrl._shared.keys import origins
from rl_migrate.codemods.rules.torchrl._shared.keys.places import Places
from rl_migrate.codemods.rules.torchrl._shared.keys.plan import Plan
from rl_migrate.codemods.rules.torchrl._shared.receivers import on_receiver, possibilities
from rl_migrate.codemods.rules.torchrl._shared.sites import project_calls
from rl_migrate.compat.catalogue.changes import LISTED_OUTCOME, PARTIAL_RESET, PREVIOUS_REWARD, STEP_COUNT
from rl_migrate.compat.catalogue.layout import BOOKKEEPING, OUTCOME, Move

_LIMIT = "max_frames_per_traj"


def check(context: Context) -> Iterator[Proposal | Suspect]:
    for move, planned in ((OUTCOME, _outcome), (BOOKKEEPING, _bookkeeping)):
        if (is_old := crosses(context, move)) != "no":
            yield from context.names.shared(planned, is_old).proposals(context.module)
    yield from _lost_keys(context)
    if crosses(context, LISTED_OUTCOME) == "yes":
        yield from _listings(context)


def _outcome(names: Names, is_old: Answer) -> Plan:
    plan, keys = Plan(names, OUTCOME, is_old), set(OUTCOME.keys)
    if is_old == "yes":
        keys |= origins.step_extras(plan.values)
        # Today's collectors add a counter for this limit. What it counts after a step is what they counted themselves.
        if _all_collectors_count(names) and not names.project.has_any("StepCounter"):
            keys.add("step_count")
    for origin in origins.named(plan.values, keys):
        plan.add(origin)
    plan.add_unquoted(keys.__contains__)
    return plan


def _bookkeeping(names: Names, is_old: Answer) -> Plan:
    plan = Plan(names, BOOKKEEPING, is_old)
    for origin in origins.named(plan.values, {"traj_ids", "mask"}):
        plan.add(origin)
    return plan


def _lost_keys(context: Context) -> Iterator[Proposal | Suspect]:
    """Those that no other key stands for."""
    module = context.module
    for node, key in module.strings:
        if key == "reward" and crosses(context, PREVIOUS_REWARD) == "yes" and _is_used(context, node, OUTCOME):
            yield Proposal(node, "manual", PREVIOUS_REWARD.message)
        elif key == "step_count" and crosses(context, STEP_COUNT) == "yes":
            is_counted = context.names.project.has_any("StepCounter") or _all_collectors_count(context.names)
            is_in_group = ast.unparse(module.parent(node)) == repr((BOOKKEEPING.group, key))
            if is_in_group or (not is_counted and _is_used(context, node, BOOKKEEPING)):
                yield Proposal(node, "manual", STEP_COUNT.message)
        elif key == "reset_workers" and (is_old := crosses(context, PARTIAL_RESET)) != "no":
            places = Places(context.names, OUTCOME).of(Holder(module, node))
            if any(place.need in ("plain", "nested", "either") for place in places):
                yield suspect(node, is_old, PARTIAL_RESET.message, None)


def _all_collectors_count(names: Names) -> bool:
    """None of the project's is plainly built without the limit."""
    calls = (call for _, call in project_calls(names.project, *STEP_COUNT.names["collectors"]))
    is_unlimited = any(not has_stars(call) and not keyword_of(call, _LIMIT) and len(call.args) < 4 for call in calls)
    return names.project.has_any(_LIMIT) and not is_unlimited


def _is_used(context: Context, key: ast.expr, move: Move) -> bool:
    """On data in which the move would nest it."""
    places = Places(context.names, move).of(Holder(context.module, key))
    return any(place.need == "nested" and place.receiver and not place.is_guess for place in places)


def _listings(context: Context) -> Iterator[Suspect]:
    """Code that takes every entry of "next" for an observation."""
    module = context.module
    for view in (node for name in ("keys", "items", "values") for node in module.attributes.get(name, ())):
        access, is_test = access_at(module, view.value), isinstance(module.parent(module.parent(view)), ast.Compare)
        if access and string_of(access.key) == OUTCOME.group and not access.is_write and not is_test:
            found = possibilities(context.values, module, access.owner, is_transition)
            yield on_receiver(view, found, "yes", LISTED_OUTCOME.message, None)


RULE = Rule(
    name="torchrl-step-key",
    summary='Read the reward and `done` of a transition under `"next"`, and its trajectory ids under `"collector"`.',
    description="""\
Today `"done"` at the root describes the state before the step, so old code runs and never sees an episode end. The rule
also moves whatever else your envs' `_step` returns, and nests the keys of a tensordict that you build for a loss or an
estimator. A state from `reset` or `step_mdp`, and what an env or transform returns, keep their keys.

`"traj_ids"` and `"mask"` lost their last dimension, which the rule puts back where it can matter. `"step_count"` needs
a `StepCounter`, and is reported unless the collector adds one for `max_frames_per_traj`.""",
    gate=crossing(BOOKKEEPING, OUTCOME, PREVIOUS_REWARD),
    example=Example(
        before="""\
from torchrl.envs import GymEnv

data = GymEnv("CartPole-v1").rollout(100)
print(data["done"][-1], data.get("reward").sum())
""",
        after="""\
from torchrl.envs import GymEnv

data = GymEnv("CartPole-v1").rollout(100)
print(data["next", "done"][-1], data.get(("next", "reward")).sum())
""",
        source=("torchrl==0.0.3",),
    ),
    check=check,
    needs_any=("torchrl",),
)
