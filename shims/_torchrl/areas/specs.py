"""What the rows cannot say about specs."""

from __future__ import annotations

from rl_migrate.compat.catalogue import changes
from rl_migrate.compat.catalogue.layout import PREFIXED
from rl_migrate.shims._torchrl import (
    layout,
    specs,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special

SPECIAL: tuple[Special, ...] = (
    Special(("torchrl.data.Composite",), "torchrl", str(PREFIXED.changed), before=layout.spec_keys),
)
PATCHES: tuple[Patch, ...] = (
    Patch(specs.restore_spec_entries, "torchrl", "torchrl", changes.SPEC_ENTRY.changed),
    Patch(specs.restore_flat_specs, "torchrl", "torchrl", str(PREFIXED.changed)),
)
