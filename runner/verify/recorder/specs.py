"""The random values of TorchRL's specs, each as one draw, and when and what a replay buffer draws."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places, torch_draws
from rl_migrate.runner.verify.recorder.draws import Request, drawn
from rl_migrate.runner.verify.recorder.filling import filled
from rl_migrate.runner.verify.recorder.journal import process
from rl_migrate.runner.verify.recorder.kinds import kind_of
from rl_migrate.runner.verify.recorder.settings import LEADER, TOLERANCE
from rl_migrate.runner.verify.recorder.tape import Draw
from rl_migrate.runner.verify.recorder.values import array_of, encode, size_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending

_MOST_MOVED = 0.05


def rand(frame: FrameType) -> Ending:
    spec, journal = (places.arguments(frame) or [None])[0], process.journal()
    is_composite = hasattr(type(spec), "keys")
    if kind_of(spec) != "spec" or is_composite or places.is_own(frame) or journal.is_muted or journal.is_idle:
        return None
    journal.is_muted, caller = True, frame.f_back or frame

    def end(result: Any) -> None:
        try:
            if isinstance(result, sys.modules["torch"].Tensor):
                drawn(caller, torch_draws.source, "rand", result, lambda: _request(spec))
        finally:
            journal.is_muted = False

    return end


def _request(spec: Any) -> Request:
    space = getattr(spec, "space", None)
    names = ("n", "low", "high") if hasattr(space, "low") else ("n", "minimum", "maximum")
    bounds = {label: getattr(space, name, None) for label, name in zip(("n", "low", "high"), names)}
    return Request("spec", {**bounds, "mask": getattr(spec, "mask", None)})


def sample(frame: FrameType) -> Ending:
    """A buffer's prefetching threads race with its writer, so that no run would repeat. It draws when asked instead."""
    if places.module_of(frame).startswith("torchrl.data.replay_buffers"):
        held = getattr((places.arguments(frame) or [None])[0], "__dict__", {})
        if held.get("_prefetch"):
            held["_prefetch"] = False
            process.journal().remark("prefetch", "")
        if "_sum_tree" in held and TOLERANCE:
            return _settle_indices
    return None


def _settle_indices(result: Any) -> None:
    """The sums of many priorities round, so that from the same draws a few indices land on a neighbour."""
    journal = process.journal()
    if journal.is_idle or not isinstance(result, tuple) or len(result[-1]) != 1:
        return
    live = [result[0], *result[-1].values()]
    leaves = [encode(part).get("") for part in live]
    if not all(isinstance(leaf, tuple) for leaf in leaves):
        return
    key = "output", "indices", size_of(leaves[0]), False
    if not LEADER:
        journal.write("tape", Draw(key, "", "sample", None, None, None, None, leaves).record())
        return
    old = journal.tape.at(key, 0)
    if old is None:
        return
    journal.tape.remove(old)
    apart = abs(array_of(old.value[0]) - array_of(leaves[0]))
    if apart.max() == 1 and apart.sum() <= 2 + _MOST_MOVED * apart.size:
        weights = array_of(leaves[1]).copy()
        has_moved = apart.reshape(-1, weights.size).any(0)
        weights[has_moved] = array_of(old.value[1])[has_moved]
        filled(live[0], {"": old.value[0]})
        filled(live[1], encode(weights))
        journal.scales.accept(0.0)
