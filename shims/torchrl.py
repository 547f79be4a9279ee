"""`from rl_migrate.shims import torchrl`: the old names and arguments. Nothing else in the process changes."""

import sys as _sys
from typing import Any as _Any

from rl_migrate.shims._torchrl import plain as _plain


def __getattr__(name: str) -> _Any:
    return _plain.attribute("torchrl", name, _sys._getframe(1))
