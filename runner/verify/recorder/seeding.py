"""Seeds Python, numpy and torch as the script imports them, so that a verdict repeats. Its own seeds come later."""

from __future__ import annotations

import os
import sys
from zlib import crc32

from rl_migrate.runner.verify.recorder import places
from rl_migrate.runner.verify.recorder.journal import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def next_seed(purpose: str) -> int:
    """Each purpose has its own count, so that what only one release draws shifts nothing else."""
    return crc32(f"{process.name}/{purpose}/{process.count(('seed', purpose))}".encode())


def seed_random(random: Any) -> None:
    original = random.Random.seed

    def seed(self: Any, a: Any = None, *rest: Any, **keywords: Any) -> None:
        caller = sys._getframe(1)
        while places.package_of(caller) in ("random", __name__.partition(".")[0]) and caller.f_back:
            caller = caller.f_back
        # Libraries use such generators for the names of temporary files.
        original(self, next_seed("random") if a is None and places.is_own(caller) else a, *rest, **keywords)

    random.Random.seed = seed
    random.seed = random._inst.seed
    random.seed(next_seed("random"))
    if hasattr(os, "register_at_fork"):  # After the module's own hook, which takes a seed from the system.
        os.register_at_fork(after_in_child=lambda: random._inst.seed(next_seed("random")))


def seed_numpy(random: Any) -> None:
    def randbits(count: int) -> int:
        caller = sys._getframe(1)
        return next_seed("numpy" if places.is_own(caller) else places.module_of(caller))

    # Where `default_rng()`, `RandomState()` and `seed()` get their entropy, from numpy 1.17 on.
    for name in ("numpy.random.bit_generator", "numpy.random._bit_generator"):
        if name in sys.modules:
            vars(sys.modules[name])["randbits"] = randbits
    random.seed(next_seed("numpy"))


def seed_torch(torch: Any) -> None:
    # Not `torch.manual_seed`, which imports more.
    seed = next_seed("torch")
    if hasattr(torch, "default_generator"):
        torch.default_generator.manual_seed(seed)
        torch.cuda.manual_seed_all(seed)


def seed_worker(is_forked: bool) -> None:
    """A forked worker goes on with its parent's numpy and torch streams, as it does without us."""
    if "random" in sys.modules and hasattr(sys.modules["random"], "_inst"):
        sys.modules["random"]._inst.seed(next_seed("random"))
    if not is_forked and "numpy.random" in sys.modules:
        sys.modules["numpy.random"].mtrand._rand.seed(next_seed("numpy"))
    if not is_forked and "torch" in sys.modules:
        seed_torch(sys.modules["torch"])
