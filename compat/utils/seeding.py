"""Chains of seeds, and a seed for one block."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from rl_migrate.compat.utils.contexts import DecoratorContextManager
from rl_migrate.compat.utils.devices import make_ordinal_device


def seed_generator(seed: int) -> int:
    """The seed after this one, as TorchRL hands them to the envs of a batch."""
    import numpy as np

    return int.from_bytes(np.random.default_rng(seed).bytes(8), "big") % (2**32 - 1)


class rng_decorator(DecoratorContextManager):
    """Seeds torch for a block or for each call, then puts its random state back.

    That covers the CPU and every CUDA and MPS device, or the CPU and the `device` given.
    """

    def __init__(self, seed: int, device: Any = None) -> None:
        self.seed = seed
        self.device = device
        self._open: list[ExitStack] = []

    def __enter__(self) -> None:
        import torch

        device = None if self.device is None else torch.device(self.device)
        with ExitStack() as undo:
            generators = [torch.default_generator]
            if torch.cuda.is_available() and (device is None or device.type == "cuda"):
                torch.cuda.init()  # type: ignore[no-untyped-call]
                wanted = None if device is None else make_ordinal_device(device).index
                generators += [each for at, each in enumerate(torch.cuda.default_generators) if wanted in (None, at)]
            for generator in generators:
                undo.callback(generator.set_state, generator.get_state())
                generator.manual_seed(int(self.seed))
            if hasattr(torch, "mps") and torch.backends.mps.is_available() and (device is None or device.type == "mps"):
                undo.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
                torch.mps.manual_seed(int(self.seed))
            self._open.append(undo.pop_all())

    def __exit__(self, *exception: object) -> None:
        self._open.pop().close()
