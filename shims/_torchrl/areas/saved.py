"""What the rows cannot say about saved states."""

from __future__ import annotations

from rl_migrate.shims._torchrl.areas.base import Patch, Special

SPECIAL: tuple[Special, ...] = ()
PATCHES: tuple[Patch, ...] = ()
