"""The short way through a patch, for the libraries' calls to themselves. A rollout makes hundreds in each step."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

Method = Callable[..., Any]

LIBRARY = "__rl_migrate_library__"
"""A global of each of the libraries' modules. That is quicker to ask for than the module's name."""
NOTHING: Any = object()
_TODAY = "_rl_migrate_today"


def patched(original: Method, patch: Method, *, bypass: bool = True) -> Method:
    """`original` may be a patch itself. Each is called `passing_on`, by which `site.caller` looks through it."""
    today = unpatched(original)
    method = wraps(original)(patch)
    if bypass:
        method = wraps(original)((_for_indexing if original.__name__ == "__getitem__" else _for_any)(today, method))
    setattr(method, _TODAY, today)
    return method


def unpatched(method: Method) -> Method:
    today: Method = getattr(method, _TODAY, method)
    return today


def _for_any(today: Method, patch: Method) -> Method:
    is_compiling, frame = sys.modules["torch"].compiler.is_dynamo_compiling, sys._getframe

    def passing_on(self: Any, first: Any = NOTHING, second: Any = NOTHING, /, *rest: Any, **keywords: Any) -> Any:
        method = today if is_compiling() or LIBRARY in frame(1).f_globals else patch
        # A call with stars takes twice as long as a plain one.
        if second is not NOTHING:
            return method(self, first, second, *rest, **keywords) if rest or keywords else method(self, first, second)
        if first is not NOTHING:
            return method(self, first, **keywords) if keywords else method(self, first)
        return method(self, **keywords) if keywords else method(self)

    return passing_on


def _for_indexing(today: Method, patch: Method) -> Method:
    is_compiling, frame = sys.modules["torch"].compiler.is_dynamo_compiling, sys._getframe

    def passing_on(self: Any, index: Any) -> Any:
        if is_compiling() or LIBRARY in frame(1).f_globals:
            return today(self, index)
        return patch(self, index)

    return passing_on
