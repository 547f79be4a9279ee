"""Gives TorchRL's specs the same random draws in every release, as long as the script has not seeded torch itself."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places, seeding
from rl_migrate.runner.verify.recorder.kinds import kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending

_TRIALS = ("__init__", "check_env_specs", "fake_tensordict")
_ONE_HOT = ("OneHot", "OneHotDiscreteTensorSpec")
_CATEGORICAL = ("Categorical", "DiscreteTensorSpec")
_BOUNDED = ("BoundedContinuous", "Bounded", "BoundedTensorSpec", "NdBoundedTensorSpec")
_UNBOUNDED = ("UnboundedContinuous", "UnboundedContinuousTensorSpec", "NdUnboundedContinuousTensorSpec")


def rand(frame: FrameType) -> Ending:
    spec = (places.arguments(frame) or [None])[0]
    if kind_of(spec) != "spec" or type(spec).__name__ not in (*_ONE_HOT, *_CATEGORICAL, *_BOUNDED, *_UNBOUNDED):
        return None
    torch, callers = sys.modules["torch"], places.library_frames(frame.f_back)
    is_inner = any(each.f_code.co_name == "rand" and places.arguments(each)[0] is spec for each in callers[:1])
    if is_inner or torch.initial_seed() not in seeding.torch_seeds or getattr(spec, "mask", None) is not None:
        return None
    state, is_trial = torch.get_rng_state(), any(each.f_code.co_name in _TRIALS for each in callers)

    def end(result: Any) -> None:
        torch.set_rng_state(state)
        if isinstance(result, torch.Tensor) and not is_trial:
            generator = torch.Generator().manual_seed(seeding.next_seed("spec"))
            drawn = _draw(torch, spec, result, torch.rand(result.shape, generator=generator, dtype=torch.float64))
            if drawn is not None:
                result.data.copy_(drawn)

    return end


def _draw(torch: Any, spec: Any, like: Any, uniform: Any) -> Any:
    name, space = type(spec).__name__, spec.space
    if name in _ONE_HOT:
        return torch.nn.functional.one_hot(uniform.argmax(-1), like.shape[-1])
    if name in _CATEGORICAL:
        return (uniform * space.n).floor() if space.n > 0 else None
    if not like.dtype.is_floating_point:
        return None
    if name in _UNBOUNDED:
        return (2 * uniform - 1).erfinv() * 2**0.5
    low, high = (space.low, space.high) if hasattr(space, "low") else (space.minimum, space.maximum)
    drawn = low.cpu().double() * (1 - uniform) + high.cpu().double() * uniform
    return drawn if drawn.shape == like.shape and bool(drawn.isfinite().all()) else None
