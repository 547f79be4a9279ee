"""The short way through a patch, for the libraries' calls to themselves. A rollout makes hundreds in each step."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

Method = Callable[..., Any]

library_modules: set[str] = set()
NOTHING: Any = object()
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

    def passing_on(self: Any, first: Any = NOTHING, second: Any = NOTHING, /, *rest: Any, **keywords: Any) -> Any:
        method = today if is_compiling() or frame(1).f_globals.get("__name__") in library_modules else patch
        # A call with stars takes twice as long as a plain one.
        if first is NOTHING:
            return method(self, **keywords) if keywords else method(self)
        if second is NOTHING:
            return method(self, first, **keywords) if keywords else method(self, first)
        return method(self, first, second, *rest, **keywords) if rest or keywords else method(self, first, second)

    return passing_on


def _for_indexing(today: Method, patch: Method) -> Method:
    is_compiling, frame = sys.modules["torch"].compiler.is_dynamo_compiling, sys._getframe

    def passing_on(self: Any, index: Any) -> Any:
        if is_compiling() or frame(1).f_globals.get("__name__") in library_modules:
            return today(self, index)
        return patch(self, index)

    return passing_on
