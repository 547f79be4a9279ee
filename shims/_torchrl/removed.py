"""What an import gives for a name that is gone, so that only its use fails."""

from __future__ import annotations

import ast
import linecache
import sys
from functools import lru_cache
from types import FrameType
from typing import Any, NoReturn, Union

from rl_migrate.shims._core import legacy

_IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError"})
_WIDER_ERRORS = _IMPORT_ERRORS | {"Exception", "BaseException"}


class Removed:
    """It may stand in an annotation or be passed around. Anything else raises with the advice."""

    def __init__(self, message: str) -> None:
        self._message = message

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise ImportError(self._message)

    __call__ = __mro_entries__ = __instancecheck__ = __subclasscheck__ = _refuse
    __bool__ = __getitem__ = __setitem__ = __iter__ = __len__ = __contains__ = __enter__ = __exit__ = _refuse
    __int__ = __float__ = __index__ = __add__ = __radd__ = __mul__ = __rmul__ = __lt__ = __gt__ = _refuse
    __hash__ = object.__hash__

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(vars(self).get("_message", name))

    def __setattr__(self, name: str, value: object) -> None:
        if name != "_message":
            self._refuse()
        vars(self)[name] = value

    # `typing` compares and prints what it is given. In the old code, either would give a wrong answer in silence.
    def __eq__(self, other: object) -> bool:
        return self._refuse() if legacy.legacy_of(sys._getframe(1)) else self is other

    def __str__(self) -> str:
        return self._refuse() if legacy.legacy_of(sys._getframe(1)) else repr(self)

    def __repr__(self) -> str:
        return f"<{self._message}>"

    def __or__(self, other: Any) -> Any:
        return Union[self, other]  # noqa: UP007

    __ror__ = __or__


def is_tested(importer: FrameType) -> bool:
    """Whether the code may be trying the import out. A wide `except` further up the stack is there for other errors."""
    if not linecache.getlines(importer.f_code.co_filename):
        return True
    frame: FrameType | None = importer
    while frame is not None:
        errors = _WIDER_ERRORS if frame is importer else _IMPORT_ERRORS
        guards = _guards("".join(linecache.getlines(frame.f_code.co_filename))) if legacy.legacy_of(frame) else ()
        first, line = frame.f_code.co_firstlineno, frame.f_lineno
        if any(first <= start <= line <= end and caught & errors for start, end, caught in guards):
            return True
        frame = frame.f_back
    return False


@lru_cache(maxsize=32)
def _guards(text: str) -> tuple[tuple[int, int, frozenset[str]], ...]:
    """The lines of each `try` and `with suppress(...)`, and the names in what it catches."""
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return ((0, sys.maxsize, _WIDER_ERRORS),)
    found = []
    for node in nodes:
        if isinstance(node, ast.Try | ast.With):
            caught = [each.type for each in node.handlers] if isinstance(node, ast.Try) else node.items
            names = (getattr(part, "id", "") for each in caught for part in ast.walk(each or ast.Name("Exception")))
            found.append((node.lineno, node.body[-1].end_lineno or 0, frozenset(names)))
    return tuple(found)
