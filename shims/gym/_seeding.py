"""`gym.utils.seeding`: each release's own random stream."""

from __future__ import annotations

from typing import Any

import numpy as np

from rl_migrate.compat.runtime.streams import OldRandomState, create_seed, hash_seed
from rl_migrate.compat.runtime.streams import int_list_from_bigint as words_of
from rl_migrate.shims.gym import _errors, _release


class RandomNumberGenerator(np.random.Generator):
    """The generator of gym 0.22 to 0.25, which still answered to `RandomState`'s names."""

    def rand(self, *size: Any) -> Any:
        return self.random(size)

    def random_sample(self, *size: Any) -> Any:
        return self.random(size[0] if len(size) == 1 else size)

    def randn(self, *size: Any) -> Any:
        return self.standard_normal(size)

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        return self.integers(low, high, size, dtype)

    random_integers = randint  # Without the upper end, unlike numpy's.

    def get_state(self) -> Any:
        return self.bit_generator.state

    def set_state(self, state: Any) -> None:
        self.bit_generator.state = state

    def seed(self, seed: Any = None) -> None:
        self.set_state(type(self.bit_generator)(seed).state)

    def __reduce__(self) -> Any:
        return type(self), (self.bit_generator,)

    @classmethod
    def _generator_ctor(cls, name: str = "MT19937") -> RandomNumberGenerator:
        """gym's pickles call it."""
        return cls(getattr(np.random, name)())


shared_generator = OldRandomState(0)
"""Up to gym 0.10, all spaces drew from this one."""


def seed_shared_generator(seed: int | None = None) -> None:
    shared_generator.seed(seed)


def np_random(seed: Any = None) -> tuple[Any, Any]:
    return generator_of(_release.series(), seed)


def generator_of(series: int, seed: Any) -> tuple[Any, Any]:
    if seed is not None and not (isinstance(seed, int) and seed >= 0):
        raise _errors.Error(f"Seed must be a non-negative integer or omitted, not {seed!r}")
    if series < 22:
        seed = create_seed(seed)
        return OldRandomState(words_of(hash_seed(seed))), seed
    sequence = np.random.SeedSequence(seed)
    kind = RandomNumberGenerator if series < 26 else np.random.Generator
    return kind(np.random.PCG64(sequence)), sequence.entropy


def number_in(data: bytes) -> int:
    return int.from_bytes(data, "little")
