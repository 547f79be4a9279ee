"""`from rl_migrate.shims import torch`: torch with its old names and `load`. Nothing else in the process changes."""

import importlib as _importlib
import sys as _sys
from typing import Any as _Any

from rl_migrate.shims._numeric import names as _names
from rl_migrate.shims._numeric.loading import old_load as _old_load


def load(*arguments: _Any, **keywords: _Any) -> _Any:
    return _old_load(_sys._getframe(1), _importlib.import_module("torch").load, arguments, keywords)


def __getattr__(name: str) -> _Any:
    if name.startswith("__") and name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return _names.old_value(f"torch.{name}", _sys._getframe(1))
    except KeyError:
        return getattr(_importlib.import_module("torch"), name)
