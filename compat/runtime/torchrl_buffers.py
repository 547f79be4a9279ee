"""What TorchRL's replay buffers did in earlier releases."""

from typing import Any

import torchrl  # type: ignore[import-untyped]


class DampedSampler(torchrl.data.PrioritizedSampler):  # type: ignore[misc]
    @property
    def default_priority(self) -> Any:
        return (super().default_priority + self._eps) ** self._alpha


class DampedSliceSampler(DampedSampler, torchrl.data.PrioritizedSliceSampler):  # type: ignore[misc]
    pass


def damp_new_priorities(buffer: Any) -> Any:
    """As before torchrl 0.13.3, new data gets the highest priority to the power of alpha. It takes any buffer."""
    sampler = getattr(buffer, "_sampler", getattr(buffer, "_init_sampler", None))
    if type(sampler) is torchrl.data.PrioritizedSampler:
        sampler.__class__ = DampedSampler
    elif type(sampler) is torchrl.data.PrioritizedSliceSampler:
        sampler.__class__ = DampedSliceSampler
    return buffer
