"""`from rl_migrate.shims import tensordict`: the old names and arguments. Nothing else in the process changes."""

import sys as _sys
from typing import Any as _Any

from rl_migrate.shims._torchrl import plain as _plain


def __getattr__(name: str) -> _Any:
    return _plain.attribute("tensordict", name, _sys._getframe(1))
