"""The random values of TorchRL's specs, each as one draw, and the moment at which a replay buffer draws."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places, torch_draws
from rl_migrate.runner.verify.recorder.draws import Request, drawn
from rl_migrate.runner.verify.recorder.journal import process
from rl_migrate.runner.verify.recorder.kinds import kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending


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
    return None
