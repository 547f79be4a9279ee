"""Notes which of the watched lines run. A function is followed only while it has such a line that has not run."""

from __future__ import annotations

import os

from rl_migrate.runner.verify.recorder import places
from rl_migrate.runner.verify.recorder.journal import tally
from rl_migrate.runner.verify.recorder.settings import WATCHED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

unwatched_files: set[str] = set()
_files: dict[str, set[int] | None] = {}
_waiting: dict[int, tuple[CodeType, set[int]]] = {}


def waiting_in(code: CodeType) -> set[int] | None:
    """The watched lines of this code that have not run."""
    file = code.co_filename
    if file not in _files:
        kind, path = places.origin(file)
        _files[file] = set(WATCHED.get(path.replace(os.sep, "/"), ())) if kind == "own" else None
    watched = _files[file]
    if not watched:
        unwatched_files.add(file)
        return None
    if id(code) not in _waiting:
        _waiting[id(code)] = code, watched & _lines_of(code)
    return _waiting[id(code)][1]


def _lines_of(code: CodeType) -> set[int]:
    if hasattr(code, "co_lines"):
        # The line of `def` runs where the function is defined. A call has it too, but gives no event for it.
        found = [line for _, _, line in code.co_lines() if line is not None]
    else:
        found = [code.co_firstlineno]
        for step in code.co_lnotab[1::2]:
            found.append(found[-1] + step - 256 * (step > 127))
    numbers = set(found)
    return numbers - {code.co_firstlineno} if len(numbers) > 1 and code.co_name[0] != "<" else numbers


def ran(frame: FrameType, waiting: set[int]) -> None:
    number, file = frame.f_lineno, frame.f_code.co_filename
    if number in waiting:
        waiting.discard(number)
        tally("lines", f"{number} {places.origin(file)[1].replace(os.sep, '/')}\n")
    if not waiting:
        frame.f_trace_lines = False
