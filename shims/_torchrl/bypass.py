"""The short way through a patch, for the libraries' calls to themselves. A rollout makes hundreds in each step."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

Method = Callable[..., Any]

library_modules: set[str] = set()
_TODAY = "_rl_migrate_today"


def patched(original: Method, patch: Method, *, bypass: bool = True) -> Method:
    """`original` may be a patch itself. Each is called `passing_on`, by which `site.caller` looks through it."""
    today = getattr(original, _TODAY, original)
    method = wraps(original)(patch)
    if bypass:
        method = wraps(original)((_for_indexing if original.__name__ == "__getitem__" else _for_any)(today, method))
    setattr(method, _TODAY, today)
    return method


def _for_any(today: Method, patch: Method) -> Method:
    is_compiling, frame = sys.modules["torch"].compiler.is_dynamo_compiling, sys._getframe

    def passing_on(*arguments: Any, **keywords: Any) -> Any:
        if is_compiling() or frame(1).f_globals.get("__name__") in library_modules:
            return today(*arguments, **keywords) if keywords else today(*arguments)
        return patch(*arguments, **keywords)

    return passing_on


def _for_indexing(today: Method, patch: Method) -> Method:
    is_compiling, frame = sys.modules["torch"].compiler.is_dynamo_compiling, sys._getframe

    def passing_on(self: Any, index: Any) -> Any:
        if is_compiling() or frame(1).f_globals.get("__name__") in library_modules:
            return today(self, index)
        return patch(self, index)

    return passing_on
