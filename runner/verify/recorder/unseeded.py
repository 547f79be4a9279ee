"""Gives the envs and spaces that the script does not seed the same draws in every release.

Releases make their generators at different moments, so counting them would not do. Each one that is made without a
seed starts in one known state instead, and is seeded when it is found in that state at a reset or a sample.
"""

from __future__ import annotations

import os
import sys

from rl_migrate.runner.verify.recorder import OLD_STREAM, bridges
from rl_migrate.runner.verify.recorder.journal import process
from rl_migrate.runner.verify.recorder.seeding import next_seed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

_BLANK_SEED = 1_618_033_988
_blank_states: dict[bool, object] = {}
_OLD_DRAWS = bool(os.environ.get("RL_MIGRATE_VERIFY_OLD_DRAWS"))


def watch_seeding(seeding: Any) -> None:
    original = seeding.np_random

    def np_random(seed: Any = None) -> Any:
        return _adjusted(seed, *original(_BLANK_SEED if seed is None else seed))

    np_random.__module__, np_random.__qualname__ = original.__module__, original.__qualname__
    seeding.np_random = np_random


def watch_shim(seeding: Any) -> None:
    original = seeding.generator_of
    seeding.generator_of = lambda series, seed: _adjusted(
        seed, *original(series, _BLANK_SEED if seed is None else seed)
    )


def _adjusted(seed: Any, generator: Any, used: Any) -> tuple[Any, Any]:
    random = sys.modules["numpy.random"]
    is_old = isinstance(generator, random.RandomState)
    if seed is not None:
        process.marks.update([OLD_STREAM] * is_old)
    elif is_old and _draws_modern(random):
        generator = bridges.as_random_state(random.default_rng(_BLANK_SEED))
    elif is_old:
        generator.seed(_BLANK_SEED)
    elif not _draws_modern(random):
        generator = bridges.as_generator(random.RandomState(_BLANK_SEED))
    return generator, used


def _draws_modern(random: Any) -> bool:
    return hasattr(random, "default_rng") and not _OLD_DRAWS


def _state(generator: Any) -> object:
    return (
        generator.bit_generator.state["state"] if hasattr(generator, "bit_generator") else generator.get_state()[1][0]
    )


def _blank_generators(owner: Any) -> list[Any]:
    random, names = sys.modules.get("numpy.random"), getattr(owner, "__dict__", {})
    if random is None:
        return []
    is_modern = _draws_modern(random)
    if is_modern not in _blank_states:
        _blank_states[is_modern] = _state((random.default_rng if is_modern else random.RandomState)(_BLANK_SEED))
    is_outer = "env" in names or "num_envs" in names  # A wrapper or a batch would ask the envs inside.
    if names.get("_np_random") is None and not is_outer and hasattr(type(owner), "np_random"):
        getattr(owner, "np_random", None)  # Makes the lazy one.
    classes = random.RandomState, getattr(random, "Generator", random.RandomState)
    found = [bridges.source_of(each) for each in names.values() if isinstance(each, classes)]
    found = [each for each in found if hasattr(getattr(each, "bit_generator", None), "advance") == is_modern]
    return [each for each in found if _state(each) == _blank_states[is_modern]]


def _seed(generators: list[Any], seed: Callable[[], int]) -> None:
    for generator in generators:
        if hasattr(generator, "bit_generator"):
            generator.bit_generator.state = sys.modules["numpy.random"].PCG64(seed()).state
        else:
            generator.seed(seed())


def prepare_env(env: Any, frame: FrameType, is_trial: bool) -> Callable[[Any], None] | None:
    """Gives what to do after a trial reset, which must use up no draws."""
    names = frame.f_locals
    keywords = names.get("kwargs")
    if names.get("seed", keywords.get("seed") if isinstance(keywords, dict) else None) is not None:
        return None
    generators = _blank_generators(env)
    if generators and is_trial:
        return lambda _: _seed(generators, lambda: _BLANK_SEED)
    _seed(generators, lambda: next_seed(type(env).__name__))
    return None


def prepare_space(space: Any) -> None:
    if not hasattr(space, "spaces"):  # A Dict or a Tuple only asks its parts.
        _seed(_blank_generators(space), lambda: next_seed("space"))
