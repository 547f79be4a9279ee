"""Notes how each thread ends. In a run that is stopped, one that ended early would else pass for one that was slow."""

from __future__ import annotations

import sys

from rl_migrate.runner.verify.recorder import places, tables
from rl_migrate.runner.verify.recorder.journal import LABEL, crashed, guarded, process, tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, TracebackType

    from rl_migrate.runner.verify.recorder.calls import Ending


def thread_runs(frame: FrameType) -> Ending:
    return (lambda _: thread_ends()) if _thread_label(frame) else None


def thread_failed(frame: FrameType) -> Ending:
    label, (kind, error, traceback) = _thread_label(frame), sys.exc_info()
    if label and kind is not None and kind is not SystemExit:
        _note_crash(process.below(label), error, traceback)
    return None


def _thread_label(frame: FrameType) -> str:
    """If `threading` itself makes this call, at the bottom of a thread's stack."""
    caller = frame.f_back
    if caller is None or caller.f_code.co_name != "_bootstrap_inner":
        return ""
    return getattr(caller.f_locals.get("self"), LABEL, "")


def shutdown(frame: FrameType) -> Ending:
    """Python begins to wait for the other threads and the workers, which may never end."""
    if places.module_of(frame) == "threading":
        first_thread_ends()
    return None


def first_thread_ends() -> None:
    traceback = getattr(sys, "last_traceback", None)
    # Consoles and pytest also leave a traceback there, of an error that they caught.
    if traceback is not None and places.module_of(traceback.tb_frame) in ("__main__", "runpy"):
        _note_crash("the main process" if process.name == "main" else process.name, sys.last_value, traceback)
    thread_ends()


def thread_ends() -> None:
    journal = process.journal()
    if process.count(("ended", journal.name)) == 1:
        guarded(tables.look, journal, None, True)
    journal.end()


def _note_crash(who: str, error: BaseException | None, traceback: TracebackType | None) -> None:
    """Only in the script's own code: a library's helper may fail in one release, and harm nothing."""
    place = ""
    while traceback is not None:
        if places.is_own(traceback.tb_frame):
            place = f"{places.origin(traceback.tb_frame.f_code.co_filename)[1]}:{traceback.tb_lineno}"
        traceback = traceback.tb_next
    if place and error is not None and crashed(f"{who} raised {type(error).__name__}"):
        first_line = [*(guarded(str, error) or "").splitlines(), ""][0]
        tally("raised", f"{place}\t{type(error).__name__}\t{first_line}\n")
