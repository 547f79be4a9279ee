"""The tests that rows on objectives name in `matters_if`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from rl_migrate.codemods.rules.base import Context

TESTS: dict[str, Callable[[Context, ast.Call], bool]] = {}
