"""The helpers that rewritten TorchRL code calls. A rewrite copies them into the project, and `run` imports them here.

Each is defined in one of the modules `runtime/torchrl_*.py`, which import TorchRL, so they load on first use.
"""

from __future__ import annotations

import importlib
import pkgutil
from typing import Any

from rl_migrate.compat import runtime


def __getattr__(name: str) -> Any:
    for module in () if name.startswith("_") else pkgutil.iter_modules(runtime.__path__):
        if module.name.startswith("torchrl_"):
            helpers = vars(importlib.import_module(f"{runtime.__name__}.{module.name}"))
            if name in helpers:
                return helpers[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
