"""What the rows cannot say about envs and collectors."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat.catalogue import changes
from rl_migrate.compat.catalogue.changes import (
    COUNTED_DONE,
    ROLLOUT,
    STEP_COUNT,
)
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED
from rl_migrate.shims._torchrl import (
    carrying,
    collecting,
    env_specs,
    envs,
    layout,
    leniency,
    seeding,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import library_object


def _counted_steps(call: Call) -> None:
    limit = call.given.get("max_steps") or call.given.get("max_frames_per_traj") or 0
    if limit > 0 and call.site.silently_crosses("torchrl", COUNTED_DONE.changed) == "yes":
        call.site.differs("torchrl-truncation", f'At its limit, {call.name} now sets "done" too, which cuts returns.')


def _dense_rollout(call: Call) -> None:
    def dense(steps: Any) -> Any:
        if not isinstance(steps, library_object("tensordict.LazyStackedTensorDict")):
            return steps
        call.site.served("torchrl-default", f"A rollout was contiguous by default before torchrl {ROLLOUT.changed}.")
        return steps.contiguous()

    if "return_contiguous" not in call.given and call.site.silently_crosses("torchrl", ROLLOUT.changed) == "yes":
        call.converted = dense


def _first_reset(call: Call) -> None:
    if call.site.silently_crosses("torchrl", _RESET.changed) == "yes":
        call.afterwards.append(lambda env: env.reset())


_RESET = changes.change("torchrl-first-reset")
_ENVS, _COLLECTORS = ("torchrl.envs.EnvBase",), ("torchrl.collectors.Collector", "torchrl.collectors.MultiCollector")
_COUNTING = ("torchrl.envs.StepCounter", "torchrl.collectors.BaseCollector")
SPECIAL: tuple[Special, ...] = (
    Special(_RESET.names["classes"], "torchrl", _RESET.changed, after=_first_reset),
    Special(_COUNTING, "torchrl", COUNTED_DONE.changed, after=_counted_steps),
    Special(("torchrl.collectors.Collector",), "torchrl", STEP_COUNT.changed, after=leniency.count_apart),
    Special(("torchrl.envs.step_mdp",), "torchrl", str(OUTCOME.changed), after=layout.stepped_data),
    Special(("torchrl.envs.EnvBase",), "torchrl", str(PREFIXED.changed), before=layout.unstepped_reset, method="reset"),
    Special(("torchrl.envs.EnvBase",), "torchrl", ROLLOUT.changed, after=_dense_rollout, method="rollout"),
    Special(("torchrl.envs.check_env_specs",), "torchrl", env_specs.SEEDED.changed, env_specs.seed_as_the_check_did),
    Special(_ENVS, "torchrl", collecting.POLICY_CALL.changed, after=collecting.trust_rolled_out, method="rollout"),
    Special(_COLLECTORS, "torchrl", collecting.POLICY_CALL.changed, after=collecting.trust_collected),
    Special(_COLLECTORS, "torchrl", collecting.LOOP.changed, after=collecting.count_anew),
)
PATCHES: tuple[Patch, ...] = (
    Patch(collecting.restore_frame_count, "torchrl", "torchrl", collecting.LOOP.changed),
    Patch(env_specs.restore_leaf_specs, "torchrl", "torchrl", env_specs.LEAF.changed),
    Patch(env_specs.warn_of_listings, "torchrl", "torchrl", changes.SPEC_ENTRY.changed),
    Patch(env_specs.restore_done_spec, "torchrl", "torchrl", env_specs.DONE.changed),
    Patch(env_specs.restore_default_reward, "torchrl", "torchrl", env_specs.REWARD.changed),
    Patch(envs.restore_env_contract, "torchrl", "torchrl", changes.ENV_STEP.changed),
    Patch(envs.restore_transitions, "torchrl", "torchrl", str(OUTCOME.changed)),
    Patch(carrying.restore_undeclared_state, "torchrl", "torchrl", changes.UNDECLARED_STATE.changed),
    Patch(seeding.restore_global_seed, "torchrl", "torchrl", changes.GLOBAL_SEED.changed),
)
