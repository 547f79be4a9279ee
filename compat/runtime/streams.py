"""The random numbers that gym gave for a seed."""

import hashlib
import os
from typing import Any

import gymnasium
import numpy as np


class OldRandomState(np.random.RandomState):
    """The generator of gym before 0.22, with the names by which gymnasium draws."""

    def integers(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False) -> Any:
        low, high = (0, low) if high is None else (low, high)
        return self.randint(low, high + 1 if endpoint else high, size, dtype)

    @property
    def bit_generator(self) -> Any:
        return self

    @property
    def state(self) -> Any:
        """Without an array, since gymnasium's `check_env` compares two."""
        state: Any = self.get_state()
        return (state[0], state[1].tolist(), *state[2:])

    @state.setter
    def state(self, state: Any) -> None:
        self.set_state(state)

    def __reduce__(self) -> Any:
        return type(self), (), self.get_state(legacy=False)


class OldSpaceRandom(OldRandomState):
    """gymnasium gives a copy of it to the spaces of a batch, and its state to a part of a space."""

    def __getattribute__(self, name: str) -> Any:
        # cloudpickle could not rebuild the class if this were an attribute of it.
        return np.random.Generator if name == "__class__" else object.__getattribute__(self, name)

    @property
    def bit_generator(self) -> Any:
        return np.random.PCG64(self.state[1])


def old_np_random(seed: Any = None) -> Any:
    """`seeding.np_random` of gym before 0.22, which hashed the seed."""
    seed = gymnasium.utils.seeding.np_random(seed)[1] % 2**64  # It checks a seed, or picks one.
    digest = hashlib.sha512(str(seed).encode()).digest()
    return OldRandomState(np.frombuffer(digest[:8], "<u4")), seed


def old_space_random(seed: Any = None) -> Any:
    """The same stream for a space."""
    generator, (source, seed) = OldSpaceRandom(), old_np_random(seed)
    generator.set_state(source.get_state())
    return generator, seed


def seed_space(space: Any, seed: Any = None, np_random: Any = None, same_seed: bool = False) -> Any:
    """`space.seed(seed)` of gym before 0.25, where a Tuple or Dict gave its parts other seeds."""
    if not str(getattr(space.seed, "__module__", "")).startswith("gymnasium.spaces."):
        return space.seed(seed)
    space = space.seed.__self__  # For `super()`.
    has_parts = isinstance(space, (gymnasium.spaces.Tuple, gymnasium.spaces.Dict))
    if not has_parts or (isinstance(seed, int) and not same_seed):
        space._np_random, used = (np_random or gymnasium.utils.seeding.np_random)(seed)
        if not has_parts:
            return [used]
        drawn = space.np_random.choice(2**63 - 1, len(space), replace=bool(np_random)).tolist()
        return [used, *(seeds[0] for seeds in seed_parts(space.spaces, drawn, np_random))]
    given = seed if isinstance(seed, (list, dict)) else [seed] * len(space)
    lists = seed_parts(space.spaces, given, np_random, same_seed)
    return None if same_seed else [each for seeds in lists for each in seeds]


def with_seed(space: Any, seed: Any, np_random: Any = None) -> Any:
    """The space, as the `seed` argument of its constructor left it before gym 0.25."""
    if isinstance(seed, (int, list, dict)):
        seed_space(space, seed, np_random)
    return space


def seed_parts(parts: Any, seeds: Any, *how: Any) -> Any:
    """Either may be a dict."""
    parts, seeds = (each.values() if isinstance(each, dict) else each for each in (parts, seeds))
    return [seed_space(part, seed, *how) for part, seed in zip(parts, seeds)]


def seed_np_random(owner: Any, seed: Any = None) -> None:
    """`owner.np_random.seed(seed)` for an env or a space of gym before 0.22."""
    if hasattr(owner.np_random, "seed"):
        owner.np_random.seed(seed)
    elif isinstance(owner, gymnasium.Space):
        vars(owner)["_np_random"] = OldSpaceRandom(seed)
    else:
        owner.np_random = OldRandomState(seed)


def create_seed(a: Any = None, max_bytes: int = 8) -> int:
    """gym's seed of a number, a text or the system's entropy."""
    if a is not None and not isinstance(a, (int, str)):
        raise gymnasium.error.Error(f"A seed is an integer or a string, not {a!r}")
    if isinstance(a, int):
        return a % (1 << 8 * max_bytes)
    data = os.urandom(max_bytes) if a is None else a.encode() + hashlib.sha512(a.encode()).digest()
    return int.from_bytes(data[:max_bytes], "little")


def hash_seed(seed: Any = None, max_bytes: int = 8) -> int:
    """gym's hash of a seed, which keeps the streams of near seeds apart."""
    data = os.urandom(max_bytes) if seed is None else str(seed).encode()
    return int.from_bytes(hashlib.sha512(data).digest()[:max_bytes], "little")


def int_list_from_bigint(bigint: int) -> Any:
    """Its 32-bit digits, the lowest first."""
    if bigint < 0:
        raise gymnasium.error.Error(f"Seed must be non-negative, not {bigint}")
    return [bigint >> shift & 0xFFFFFFFF for shift in range(0, max(bigint.bit_length(), 1), 32)]
