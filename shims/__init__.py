"""The old APIs on today's libraries, at run time. `docs/shims.md` describes them."""

import importlib
from typing import TYPE_CHECKING

from rl_migrate.shims._core.installation import Installation, install, uninstall
from rl_migrate.shims._core.notices import MeaningWarning, ShimWarning

__all__ = ["Installation", "MeaningWarning", "ShimWarning", "install", "uninstall"]

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in ("gym", "numpy", "tensordict", "torch", "torchrl"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
