"""What the rows cannot say about replay buffers and post-processing."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat import legacy_torchrl
from rl_migrate.compat.catalogue import cautions
from rl_migrate.compat.catalogue.changes import MULTI_STEP, SAMPLED_TRIPLE, Change, change
from rl_migrate.shims._torchrl import buffers
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import library_object
from rl_migrate.shims._torchrl.subclasses import patches_of_bases

_BUFFER, _OF_TENSORDICTS = "torchrl.data.ReplayBuffer", "torchrl.data.TensorDictReplayBuffer"
_NEW_PRIORITY, _PLAIN_PRIORITY = change("torchrl-new-priority"), change("torchrl-new-priority", "plain")
_PAIR = next(row for row in cautions("torchrl.data.replay_buffers.rb_prototype.ReplayBuffer") if row.member == "sample")
_COLLATE = change(buffers.RULE, "collate")
_INFO, _END_KEY = buffers.caution("prioritized_info"), buffers.caution("episode_key")


def _is_old(call: Call, row: Change) -> bool:
    return not call.site.code.rewritten and call.site.had(row)


def _as_built_before(call: Call) -> None:
    def restore(buffer: Any) -> None:
        is_plain = not isinstance(buffer, library_object(_OF_TENSORDICTS))
        held = vars(buffer)
        sampler, storage = held.get("_sampler", held.get("_init_sampler")), held.get("_storage")
        if isinstance(sampler, library_object("torchrl.data.PrioritizedSampler")) and _is_old(
            call, _PLAIN_PRIORITY if is_plain else _NEW_PRIORITY
        ):
            legacy_torchrl.damp_new_priorities(buffer)
            say = call.site.served if type(sampler).__name__.startswith("Damped") else call.site.differs
            say(_NEW_PRIORITY.rule, _NEW_PRIORITY.message)
        has_default = is_plain and call.given.get("collate_fn") is None
        if has_default and isinstance(storage, library_object("torchrl.data.ListStorage")) and _is_old(call, _COLLATE):
            buffer._collate_fn = library_object("torch.utils.data.default_collate")
            call.site.served(_COLLATE.rule, _COLLATE.message)

    call.afterwards.append(restore)


def _episodes_first(call: Call) -> None:
    is_old = call.site.silently_crosses("torchrl", _END_KEY.changed) == "yes"
    if is_old and call.given.get("end_key") is not None and call.given.get("traj_key") is None:
        call.set("traj_key", "episode")


def _info_as_arrays(call: Call) -> None:
    def convert(result: Any) -> Any:
        if type(result) is tuple and isinstance(result[-1], dict) and "priority_weight" in result[-1]:
            call.site.differs(buffers.RULE, _INFO.message)
        return result

    if call.site.silently_crosses("torchrl", _INFO.changed) == "yes" and not call.converted:
        call.converted = convert


def _triple(call: Call) -> None:
    if call.site.crosses("torchrl", SAMPLED_TRIPLE.changed) == "yes" and "return_info" not in call.given:
        call.site.served(SAMPLED_TRIPLE.rule, SAMPLED_TRIPLE.message)
        call.set("return_info", True)
        call.converted = lambda found: (
            found[0],
            found[1].get("priority_weight", found[1].get("_weight")),
            found[1]["index"],
        )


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
    elif call.site.crosses("torchrl", _PAIR.changed) == "yes":  # Only the prototype took no size.
        call.site.differs("torchrl-behaviour", _PAIR.message)


SPECIAL: tuple[Special, ...] = (
    Special(("torchrl.data.MultiStep",), "torchrl", MULTI_STEP.changed, before=_one_more_step),
    Special(("torchrl.data.ReplayBuffer",), "torchrl", "0.0.4", before=_storage_for_size),
    Special((_BUFFER,), "torchrl", _NEW_PRIORITY.changed, after=_as_built_before),
    Special(("torchrl.data.SliceSampler",), "torchrl", str(_END_KEY.changed), before=_episodes_first),
    Special(
        ("torchrl.data.PrioritizedReplayBuffer",), "torchrl", SAMPLED_TRIPLE.changed, after=_triple, method="sample"
    ),
    Special((_BUFFER,), "torchrl", str(_INFO.changed), after=_info_as_arrays, method="sample"),
)
PATCHES: tuple[Patch, ...] = (
    *patches_of_bases(),
    Patch(buffers.restore_writes, "torchrl", "torchrl", buffers.TENSORCLASS.changed),
    Patch(buffers.restore_indices, "torchrl", "torchrl", str(buffers.INDICES.changed)),
    Patch(buffers.warn_of_indices, "torchrl", "torchrl", buffers.CAPACITY.changed),
)
