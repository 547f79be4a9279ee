"""`gym.utils.seeding`: each release's own random stream."""

from __future__ import annotations

import hashlib
import os
from typing import Any

import numpy as np

from rl_migrate.shims.gym import _errors, _release


class RandomState(np.random.RandomState):
    """The generator up to gym 0.21, with the names by which gymnasium's envs and spaces draw."""

    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False) -> Any:
        low, high = (0, low) if high is None else (low, high)
        return self.randint(low, high + 1 if endpoint else high, size, dtype)

    @property
    def bit_generator(self) -> Any:
        return self._bit_generator

    def __reduce__(self) -> Any:
        return type(self), (), self.get_state(legacy=False)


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


shared_generator = RandomState(0)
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
        return RandomState(words_of(hash_seed(seed))), seed
    sequence = np.random.SeedSequence(seed)
    kind = RandomNumberGenerator if series < 26 else np.random.Generator
    return kind(np.random.PCG64(sequence)), sequence.entropy


def create_seed(a: Any = None, max_bytes: int = 8) -> int:
    if a is None:
        return number_in(os.urandom(max_bytes))
    if isinstance(a, str):
        return number_in((a.encode() + hashlib.sha512(a.encode()).digest())[:max_bytes])
    if not isinstance(a, int):
        raise _errors.Error(f"A seed is an integer or a string, not {a!r}")
    return a % (1 << 8 * max_bytes)


def hash_seed(seed: Any = None, max_bytes: int = 8) -> int:
    text = str(create_seed(max_bytes=max_bytes) if seed is None else seed)
    return number_in(hashlib.sha512(text.encode()).digest()[:max_bytes])


def number_in(data: bytes) -> int:
    return int.from_bytes(data, "little")


def words_of(number: int) -> list[int]:
    """Its 32-bit digits, the lowest first."""
    if number < 0:
        raise _errors.Error(f"Seed must be non-negative, not {number}")
    return [number >> shift & 0xFFFFFFFF for shift in range(0, max(number.bit_length(), 1), 32)]
