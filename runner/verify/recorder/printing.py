"""Records what the script prints, and not what its libraries announce."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places
from rl_migrate.runner.verify.recorder.journal import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

_ANNOUNCERS = ("ale_py", "gym", "gymnasium", "numpy", "pygame", "rl_migrate", "tensordict", "torch", "torchrl")
# What these write holds paths and line numbers.
_DIAGNOSTICS = ("_py_warnings", "traceback", "warnings")
# Kept, since a log handler may hold a wrapper that is no longer the stream.
_wrappers: set[CodeType] = set()


def watch(stream: Any, own_only: bool) -> None:
    original = stream.write

    def write(text: str) -> Any:
        written, frame = original(text), _writer(sys._getframe())
        if text and frame and _is_wanted(frame, own_only):
            process.journal().text(frame, str.__str__(text))
        return written

    stream.write = write


def _writer(own: FrameType) -> FrameType | None:
    """The caller of `write`. Where wandb, colorama or the like has wrapped a stream, that of the wrapper."""
    for stream in (sys.stdout, sys.stderr):
        write = getattr(stream, "write", None)
        code = getattr(getattr(write, "func", write), "__code__", own.f_code)
        if code is not own.f_code:
            _wrappers.add(code)
    frame = writer = own.f_back
    while frame is not None and _wrappers:
        if frame.f_code in _wrappers:
            writer = frame.f_back
        frame = frame.f_back
    return writer


def _is_wanted(writer: FrameType, own_only: bool) -> bool:
    for frame in places.library_frames(writer):
        package = places.package_of(frame)
        if package in _DIAGNOSTICS or frame.f_code.co_name == "_find_and_load":
            return False
        if places.origin(frame.f_code.co_filename)[0] != "standard":
            is_announcement = package in _ANNOUNCERS and frame.f_code.co_name not in ("render", "_render")
            return not own_only and not is_announcement and not _is_import(frame)
    return places.own_line(writer) is not None


def _is_import(frame: FrameType) -> bool:
    return any(each.f_code.co_name == "<module>" for each in places.library_frames(frame))
