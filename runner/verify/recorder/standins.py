"""Takes the place of a library's function, where a follower must return the leader's value."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder.journal import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    Handler = Callable[[FrameType, Any, tuple[Any, ...], dict[str, Any]], Any]
    """Takes the caller, the original and its arguments. It calls the original, and gives the result."""

_CAN_PAUSE = sys.version_info < (3, 12)
"""Tracing would double the cost of a draw. A later Python instruments its code anew at each switch."""
_bind: Any = type(process.count)
_installed: dict[str, StandIn] = {}


class StandIn:
    """Like a function that is built in, it does not bind. It equals its original, as tables of overrides need."""

    def __init__(self, original: Any, handler: Handler, label: str) -> None:
        self.__wrapped__, self._handler, self._label = original, handler, label
        self.__doc__, self.__module__ = original.__doc__, getattr(original, "__module__", None) or "builtins"

    def __call__(self, *given: Any, **keywords: Any) -> Any:
        journal = process.journal()
        if journal.is_muted or journal.is_idle:
            return self.__wrapped__(*given, **keywords)
        journal.is_muted, tracer = True, _CAN_PAUSE and sys.gettrace()
        if tracer:
            sys.settrace(None)
        try:
            return self._handler(sys._getframe(1), self.__wrapped__, given, keywords)
        finally:
            if tracer:
                sys.settrace(tracer)
            journal.is_muted = False

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("__wrapped__"), name)

    def __eq__(self, other: object) -> bool:
        return other is self or bool(other == self.__wrapped__)

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce__(self) -> Any:
        return _restored, (self._label,)


class _Method(StandIn):
    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self if instance is None else _bind(self, instance)


def _restored(label: str) -> StandIn:
    if label not in _installed:
        __import__(label.partition(":")[0])
    return _installed[label]


def install(owner: Any, name: str, handler: Handler) -> StandIn | None:
    """On a module or a class, if it has that name."""
    original = getattr(owner, name, None)
    if original is None:
        return None
    is_class = isinstance(owner, type)
    label = f"{owner.__module__}:{owner.__name__}.{name}" if is_class else f"{owner.__name__}:{name}"
    stand_in = _installed[label] = (_Method if is_class else StandIn)(original, handler, label)
    setattr(owner, name, stand_in)
    return stand_in


def named(names: tuple[str, ...], given: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    return {**dict(zip(names, given)), **keywords}
