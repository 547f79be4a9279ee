"""Seeding an env also seeded torch, and many programs seed nothing else."""

from __future__ import annotations

import sys
from functools import wraps
from typing import Any

from rl_migrate.compat.catalogue.changes import GLOBAL_SEED
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.site import driver, library_object


def restore_global_seed(patches: Patches) -> None:
    base = library_object("torchrl.envs.EnvBase")
    today, seed_torch = base.set_seed, library_object("torch.manual_seed")

    @wraps(today)
    def set_seed(self: Any, seed: int | None = None, static_seed: bool = False) -> Any:
        site = None if seed is None else driver(sys._getframe(1))
        # Also where the codemods have been: to seed twice in a row is to seed once.
        crosses = site.crosses("torchrl", GLOBAL_SEED.changed) if site else "no"
        if site and crosses == "yes":
            site.served(GLOBAL_SEED.rule, GLOBAL_SEED.message)
            seed_torch(seed)
        elif site and crosses != "no":
            site.unsure(GLOBAL_SEED.rule, "torchrl", GLOBAL_SEED.message)
        return today(self, seed, static_seed)

    patches.set(base, "set_seed", set_seed)
