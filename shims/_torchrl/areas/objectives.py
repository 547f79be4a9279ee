"""What the rows cannot say about losses, value estimators and updaters."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat.catalogue.changes import (
    TRUNCATION,
)
from rl_migrate.shims._torchrl import (
    leniency,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call


def _end_at_truncation(call: Call) -> None:
    def set_keys(built: Any) -> None:
        if hasattr(getattr(built, "tensor_keys", None), "terminated") and type(built).__module__.startswith("torchrl."):
            built.set_keys(terminated="done")

    if call.site.silently_crosses("torchrl", TRUNCATION.changed) == "yes":
        call.afterwards.insert(0, set_keys)


def _actors_log_prob(call: Call) -> None:
    """`VTrace` does not ask its actor for the key."""
    if getattr(call.given.get("actor_network"), "log_prob_keys", None) == ["sample_log_prob"]:
        call.afterwards.insert(0, lambda built: built.set_keys(sample_log_prob="sample_log_prob"))


_ESTIMATING = ("torchrl.objectives.LossModule", "torchrl.objectives.value.ValueEstimatorBase")
SPECIAL: tuple[Special, ...] = (
    Special(_ESTIMATING, "torchrl", TRUNCATION.changed, after=_end_at_truncation),
    Special(("torchrl.objectives.value.VTrace",), "tensordict", "0.9.0", after=_actors_log_prob),
)
PATCHES: tuple[Patch, ...] = (Patch(leniency.restore_idle_updaters, "torchrl", "torchrl", leniency.REFUSED),)
