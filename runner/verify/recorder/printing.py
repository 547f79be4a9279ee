"""Records what the script prints. A library's logs and the reprs of its objects are kept apart, as notes."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places
from rl_migrate.runner.verify.recorder.journal import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending

# These print the words of their caller.
_PRINTERS = ("IPython", "absl", "click", "colorama", "loguru", "rich", "termcolor", "tqdm", "typer")
_REPRESENTED = ("gym", "gymnasium", "rl_migrate", "stable_baselines3", "tensordict", "torch", "torchrl")
# What these write holds paths and line numbers.
_DIAGNOSTICS = ("_py_warnings", "traceback", "warnings")
_MOST_REPRS = 32
# Kept, since a log handler may hold a wrapper that is no longer the stream.
_wrappers: set[CodeType] = set()


class _Reprs(dict):  # type: ignore[type-arg]
    """The latest of a thread, as keys."""


def watch(stream: Any, own_only: bool) -> None:
    original = stream.write

    def write(text: str) -> Any:
        written, frame = original(text), _writer(sys._getframe())
        suffix = _suffix(frame, own_only) if text and frame else ""
        if frame and suffix:
            _record(frame, str.__str__(text), suffix)
        return written

    stream.write = write


def _record(frame: FrameType, text: str, suffix: str) -> None:
    journal = process.journal()
    for shown in sorted(journal.part(_Reprs), key=len, reverse=True) if suffix == "text" else ():
        if shown in text:
            text = text.replace(shown, "<a library's object>")
            journal.text(frame, shown + "\n", "notes")
    journal.text(frame, text, suffix)


def represent(frame: FrameType) -> Ending:
    """Of `__repr__` and `__str__`. A tensor's are its numbers, and count."""
    journal, subject = process.journal(), (places.arguments(frame) or [None])[0]
    is_library = places.package_of(frame) in _REPRESENTED and not places.is_own(frame)
    if journal.in_repr or not is_library or isinstance(subject, getattr(sys.modules.get("torch"), "Tensor", ())):
        return None
    journal.in_repr = True

    def end(shown: Any) -> None:
        journal.in_repr, reprs = False, journal.part(_Reprs)
        if isinstance(shown, str) and ("(" in shown or "<" in shown):
            reprs.pop(shown, None)
            reprs[str.__str__(shown)] = None
            if len(reprs) > _MOST_REPRS:
                del reprs[next(iter(reprs))]

    return end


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


def _suffix(writer: FrameType, own_only: bool) -> str:
    """Of the file that the text belongs in, if any."""
    frames = places.library_frames(writer)
    for frame in frames:
        package = places.package_of(frame)
        if package in _DIAGNOSTICS or frame.f_code.co_name == "_find_and_load":
            return ""
        if package == "logging" and frame.f_code.co_name == "callHandlers" and _is_of_library(frame):
            return "notes"
        if places.origin(frame.f_code.co_filename)[0] != "standard":
            if own_only or any(caller.f_code.co_name == "<module>" for caller in places.library_frames(frame)):
                return ""
            is_passed_on = package in _PRINTERS and places.package_of(frames[-1]) in (*_PRINTERS, "logging")
            return "text" if is_passed_on or frame.f_code.co_name in ("render", "_render") else "notes"
    return "text" if places.own_line(writer) is not None else ""


def _is_of_library(frame: FrameType) -> bool:
    """A library's logger has the library's format, whoever calls it."""
    return str(getattr(frame.f_locals.get("self"), "name", "")).partition(".")[0] in _REPRESENTED
