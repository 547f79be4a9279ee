"""The keys that stood at the root of a transition, or of a collector's batch."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.kinds import Instance
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.codemods.rules.torchrl._shared.accesses import access_of
from rl_migrate.codemods.rules.torchrl._shared.gates import between
from rl_migrate.codemods.rules.torchrl._shared.keys import origins
from rl_migrate.codemods.rules.torchrl._shared.keys.places import Places
from rl_migrate.codemods.rules.torchrl._shared.keys.plan import Plan
from rl_migrate.compat.catalogue.layout import BOOKKEEPING, OUTCOME, PREFIXED, ROOT_REWARD_GONE

_COUNT = (
    "Collectors count no steps since torchrl 0.0.5. Append a `StepCounter` to the env and read "
    '("next", "step_count"), which counts the step just taken.'
)
_PARTIAL_RESET = (
    'The mask of a partial reset is "_reset" since torchrl 0.0.4, with the shape of "done", and "reset_workers" is '
    "neither read nor written. A transform finds it in the first argument of `_reset`."
)
_LISTED = (
    '"next" held only observations until torchrl 0.0.5. To list just those, first call '
    '`.exclude("reward", "done", "terminated", "truncated")` on it.'
)
_PREVIOUS_REWARD = (
    'In torchrl 0.0.5 and 0.1.0, "reward" at the root was that of the step before; it is gone since 0.1.1. '
    'Read ("next", "reward") for this step\'s, and shift it by one step for the old value.'
)


def check(context: Context) -> Iterator[Proposal | Suspect]:
    for plan in context.names.shared(_Plans, context.versions).all:
        yield from plan.proposals(context.module)
    if between(context.versions, "torchrl", PREFIXED.changed, OUTCOME.changed) == "yes":
        yield from _listings(context)


def _listings(context: Context) -> Iterator[Proposal]:
    """Code that takes every entry of "next" for an observation."""
    module = context.module
    for node in (each for name in ("keys", "items", "values") for each in module.attributes.get(name, ())):
        half = node.value
        whole = half.value if isinstance(half, ast.Subscript) else getattr(getattr(half, "func", None), "value", None)
        access = access_of(module, whole) if whole else None
        is_test = isinstance(module.parent(module.parent(node)), ast.Compare)
        if whole and access and string_of(access.key) == OUTCOME.group and not access.is_write and not is_test:
            held = context.values.of(module, whole)
            if any(isinstance(each, Instance) and each.role in ("transition", "batch") for each in held):
                yield Proposal(node, "manual", _LISTED)


class _Plans:
    def __init__(self, names: Names, versions: Versions) -> None:
        self._places = names.shared(Places)
        self.all = [*self._outcome(versions), *self._bookkeeping(versions)]

    def _outcome(self, versions: Versions) -> Iterator[Plan]:
        crosses, values = versions.crosses("torchrl", OUTCOME.changed), self._places.values
        plan = Plan(self._places, OUTCOME, crosses != "maybe")
        if crosses != "no":
            extras = origins.step_extras(values) if crosses == "yes" else set()
            if crosses == "yes" and self._collectors_add_a_counter():
                extras.add("step_count")
            keys = {*OUTCOME.keys, *extras}
            for origin in origins.named(values, keys):
                plan.add(origin)
            for module, call, word in origins.split_texts(values):
                if word in keys:
                    plan.add_split(module, call, word)
            if crosses == "yes":
                plan.add_spreads(keys)
        elif versions.crosses("torchrl", ROOT_REWARD_GONE) == "yes":
            self._report_reads(plan, "reward", _PREVIOUS_REWARD)
        yield plan

    def _bookkeeping(self, versions: Versions) -> Iterator[Plan]:
        crosses, values = versions.crosses("torchrl", BOOKKEEPING.changed), self._places.values
        plan = Plan(self._places, BOOKKEEPING, crosses != "maybe")
        for origin in origins.named(values, {"traj_ids", "mask"} if crosses != "no" else ()):
            plan.add(origin)
        for origin in origins.named(values, ["reset_workers"] if crosses != "no" else ()):
            if isinstance(origin.node, ast.expr):
                places = self._places.of(Holder(origin.module, origin.node), OUTCOME)
                if any(each.need in ("plain", "nested", "either") for each in places):
                    plan.report(origin.module, origin.node, _PARTIAL_RESET)
        if versions.crosses("torchrl", OUTCOME.changed) == "yes":
            if not values.project.has_any("StepCounter") and not self._collectors_add_a_counter():
                self._report_reads(plan, "step_count", _COUNT)
            for origin in origins.named(values, ["step_count"]):
                if ast.unparse(origin.module.parent(origin.node)) == "('collector', 'step_count')":
                    plan.report(origin.module, origin.node, _COUNT)
        yield plan

    def _collectors_add_a_counter(self) -> bool:
        """Today's do so for `max_frames_per_traj`. What it counts after a step is what they counted themselves."""
        project = self._places.values.project
        return project.has_any("max_frames_per_traj") and not project.has_any("StepCounter")

    def _report_reads(self, plan: Plan, key: str, message: str) -> None:
        for origin in origins.named(self._places.values, [key]):
            if isinstance(origin.node, ast.expr):
                places = self._places.of(
                    Holder(origin.module, origin.node), BOOKKEEPING if key != "reward" else OUTCOME
                )
                if any(each.need == "nested" and each.receiver and not each.is_guess for each in places):
                    plan.report(origin.module, origin.node, message)


RULE = Rule(
    name="torchrl-step-key",
    summary='Read the reward and `done` of a transition under `"next"`, and its trajectory ids under `"collector"`.',
    description="""\
Today `"done"` at the root describes the state before the step, so old code runs and never sees an episode end. The rule
also moves whatever else your envs' `_step` returns, and nests the keys of a tensordict that you build for a loss or an
estimator. A state from `reset` or `step_mdp`, and what an env or transform returns, keep their keys.

`"traj_ids"` and `"mask"` lost their last dimension, which the rule puts back where it can matter. `"step_count"` needs
a `StepCounter`, and is reported unless the collector adds one for `max_frames_per_traj`.""",
    gate=(Crosses("torchrl", OUTCOME.changed), Crosses("torchrl", ROOT_REWARD_GONE)),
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
