"""How rollouts and collectors took their policy, and counted their frames."""

from __future__ import annotations

import inspect
from typing import Any

from rl_migrate.compat.catalogue.changes import change
from rl_migrate.shims._core import notices
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import is_library, library_object

POLICY_CALL, _COLLECTED = change("torchrl-policy-call"), change("torchrl-policy-call", "collected-function")
LOOP = change("torchrl-collector-loop")
_COUNTS_ANEW = "_rl_migrate_counts_anew"


def restore_frame_count(patches: Patches) -> None:
    base = library_object("torchrl.collectors.BaseCollector")
    today = base.__iter__

    def __iter__(self: Any) -> Any:
        """The collector is marked where it is built, as a progress bar may stand between it and the loop."""
        if (place := vars(self).get(_COUNTS_ANEW)) and vars(self).get("_frames"):
            notices.give(notices.Notice(place[0], place[1], LOOP.rule, LOOP.message, True))
            self._frames = 0
        return today(self)

    patches.set(base, "__iter__", __iter__)


def count_anew(call: Call) -> None:
    if call.site.crosses("torchrl", LOOP.changed) == "yes":
        place = call.site.frame.f_code.co_filename, call.site.frame.f_lineno
        call.afterwards.append(lambda collector: vars(collector).update({_COUNTS_ANEW: place}))


def trust_rolled_out(call: Call) -> None:
    policy = call.given.get("policy")
    is_open = callable(policy) and "trust_policy" not in call.given and _is_mistaken(policy)
    if is_open and call.site.crosses("torchrl", POLICY_CALL.changed) == "yes":
        call.site.served(POLICY_CALL.rule, POLICY_CALL.message)
        call.keywords["trust_policy"] = True


def trust_collected(call: Call) -> None:
    """A collector has always wrapped a module that names no keys."""
    policy = call.given.get("policy")
    if isinstance(policy, library_object("torch.nn.Module")):
        was_trusted = hasattr(policy, "in_keys")
    else:
        was_trusted = call.site.crosses("torchrl", _COLLECTED.changed) == "yes"
    if was_trusted:
        trust_rolled_out(call)


def _is_mistaken(policy: Any) -> bool:
    """Whether today's library takes it for a function of tensors, or refuses it."""
    if is_library(type(policy)) or isinstance(policy, library_object("tensordict.nn.TensorDictModuleBase")):
        return False
    names = list(inspect.signature(getattr(policy, "forward", policy)).parameters)
    return hasattr(policy, "in_keys") or names not in (["tensordict"], ["td"])
