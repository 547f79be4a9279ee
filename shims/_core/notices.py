"""One warning for each place that needs a shim."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple


class ShimWarning(FutureWarning):
    """A line runs only because of a shim."""

    __module__ = "rl_migrate.shims"


class MeaningWarning(UserWarning):
    """A line may compute something else than it did, and no shim can prevent that."""

    __module__ = "rl_migrate.shims"


class Notice(NamedTuple):
    file: str
    line: int
    rule: str
    message: str
    kept: bool
    """The old meaning was kept."""


listeners: list[Callable[[Notice], None]] = []
_given: set[Notice] = set()


def warn(frame: FrameType, rule: str, message: str, *, kept: bool = True) -> None:
    """Say, once for the frame's line, that a shim served it; or with `kept=False`, that none can."""
    place = frame.f_code.co_filename, frame.f_lineno
    if (*place, rule, message, kept) not in _given:
        give(Notice(*place, rule, message, kept), frame.f_globals.get("__name__"))


def give(notice: Notice, module: str | None = None) -> None:
    if notice in _given:
        return
    for listener in listeners:
        listener(notice)
    if notice.kept:
        text = f"{notice.message} The rule {notice.rule} of rl-migrate removes the need for this shim."
    else:
        text = f"{notice.message} See `rl-migrate rules {notice.rule}`."
    category = ShimWarning if notice.kept else MeaningWarning
    warnings.warn_explicit(text, category, notice.file, notice.line, module or notice.file.removesuffix(".py"))
    _given.add(notice)  # Not before: a warning that was made an error raises every time.


def forget() -> None:
    _given.clear()
