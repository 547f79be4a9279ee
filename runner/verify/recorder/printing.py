"""Records what the script prints, and not what its libraries announce."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places
from rl_migrate.runner.verify.recorder.journal import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_ANNOUNCERS = ("ale_py", "gym", "gymnasium", "numpy", "pygame", "rl_migrate", "tensordict", "torch", "torchrl")
# What these write holds paths and line numbers.
_DIAGNOSTICS = ("_py_warnings", "traceback", "warnings")


def watch(stream: Any, own_only: bool) -> None:
    original = stream.write

    def write(text: str) -> Any:
        written, frame = original(text), sys._getframe().f_back
        if text and frame and _is_wanted(frame, own_only):
            process.journal().text(frame, str.__str__(text))
        return written

    stream.write = write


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
