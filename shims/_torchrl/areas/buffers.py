"""What the rows cannot say about replay buffers and post-processing."""

from __future__ import annotations

from rl_migrate.compat.catalogue.changes import (
    MULTI_STEP,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import library_object
from rl_migrate.shims._torchrl.subclasses import patches_of_bases


def _one_more_step(call: Call) -> None:
    crosses = call.site.silently_crosses("torchrl", MULTI_STEP.changed)
    if "n_steps_max" in call.keywords:
        call.add("n_steps", call.keywords.pop("n_steps_max") + 1)
    elif crosses == "yes" and "n_steps" in call.given:
        call.set("n_steps", call.given["n_steps"] + 1)
    else:
        return call.site.unsure(MULTI_STEP.rule, "torchrl", MULTI_STEP.message)
    return call.site.served(MULTI_STEP.rule, MULTI_STEP.message)


def _storage_for_size(call: Call) -> None:
    if "size" in call.keywords:
        size = call.keywords.pop("size")
        call.site.served("torchrl-buffer-size", "A replay buffer's size now belongs to its storage.")
        if call.keywords.get("storage") is None:
            call.keywords["storage"] = library_object("torchrl.data.ListStorage")(size)


SPECIAL: tuple[Special, ...] = (
    Special(("torchrl.data.MultiStep",), "torchrl", MULTI_STEP.changed, before=_one_more_step),
    Special(("torchrl.data.ReplayBuffer",), "torchrl", "0.0.4", before=_storage_for_size),
)
PATCHES: tuple[Patch, ...] = (*patches_of_bases(),)
