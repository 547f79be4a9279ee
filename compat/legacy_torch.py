"""The helpers that rewritten torch code calls. A rewrite copies them into the project, and `run` imports them here.

Each is defined in `runtime/tensors.py`, which imports torch, so it loads on first use.
"""

from __future__ import annotations

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    helpers = {} if name.startswith("_") else vars(importlib.import_module("rl_migrate.compat.runtime.tensors"))
    if name not in helpers:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return helpers[name]
