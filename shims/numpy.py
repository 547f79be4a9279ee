"""`from rl_migrate.shims import numpy as np`: numpy with its old names. Nothing else in the process changes."""

import importlib as _importlib
import sys as _sys
from typing import Any as _Any

from rl_migrate.shims._numeric import names as _names


def __getattr__(name: str) -> _Any:
    if name.startswith("__") and name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if _names.dropped(f"numpy.{name}"):
        return _names.old_value(f"numpy.{name}", _sys._getframe(1))
    return getattr(_importlib.import_module("numpy"), name)
