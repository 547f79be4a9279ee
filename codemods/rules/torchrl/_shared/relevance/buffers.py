"""The tests that rows on buffers name in `matters_if`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from rl_migrate.codemods.rules.base import Context
from rl_migrate.compat import catalogue


def _init_key(context: Context, _: ast.Call) -> bool:
    """The first releases that set the flag had no keyword to turn it off."""
    target = context.versions.targets["torchrl"]
    eras = catalogue.signatures("torchrl.data.SliceSampler")
    return any(target in era.lifetime and "init_key" in era.names for era in eras)


TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {"init_key": _init_key}
