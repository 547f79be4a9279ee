"""Names each process and thread by the order in which it was started, so that it finds its twin on the other side."""

from __future__ import annotations

import os

from rl_migrate.runner.verify.recorder import endings, places, seeding
from rl_migrate.runner.verify.recorder.journal import LABEL, NAME_VARIABLE, crashed, process, tally
from rl_migrate.runner.verify.recorder.kinds import kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending

_BATCHES = ("gym.vector.", "gymnasium.vector.", "rl_migrate.shims.gym.", "torchrl.envs.")
_first_pid = os.getpid()


def _numbered(noun: str) -> str:
    return f"{noun} {process.count(noun)}"


def start(frame: FrameType) -> Ending:
    started, caller = (places.arguments(frame) or [None])[0], frame.f_back
    kind = kind_of(started)
    if kind not in ("process", "thread") or caller is None or places.is_own(frame) or LABEL in vars(started):
        return None
    # Each library counts for itself, since a newer release may start helpers that the older did not.
    starter = "" if places.is_own(caller) else places.package_of(caller) + " "
    if kind == "thread":
        vars(started)[LABEL] = _numbered(starter + "thread")
        return None
    is_batched = places.module_of(caller).startswith(_BATCHES)
    name = _numbered("batch worker" if is_batched else starter + "worker")
    line = places.own_line(frame) or process.line
    vars(started)[LABEL] = process.below(name), line, is_batched or process.is_batched, not starter
    tally("launched")
    return None


def bootstrap(frame: FrameType) -> Ending:
    """The first thing that multiprocessing does in a worker, however it was started."""
    worker = (places.arguments(frame) or [None])[0]
    if kind_of(worker) != "process" or LABEL not in vars(worker):
        return None
    name, line, is_batched, is_own = vars(worker).pop(LABEL)
    process.become(name, line, is_batched)
    os.environ[NAME_VARIABLE] = name
    seeding.seed_worker(is_forked=os.getpid() != _first_pid and not _is_from_server(frame))
    tally("arrived")

    def end(status: Any) -> None:
        if status and is_own:
            crashed(f"{name} exited with status {status}")
        elif not status:
            endings.thread_ends()

    return end


def _is_from_server(frame: FrameType) -> bool:
    return frame.f_back is not None and places.module_of(frame.f_back) == "multiprocessing.spawn"


def execute_child(frame: FrameType) -> Ending:
    """Where `subprocess` starts a program, which may be a Python."""
    if places.module_of(frame) != "subprocess":
        return None
    is_own = all(places.module_of(caller) == "subprocess" for caller in places.library_frames(frame))
    given = frame.f_locals.get("env")
    variables: Any = given if isinstance(given, dict) else os.environ
    before = variables.get(NAME_VARIABLE)
    if before is None:
        return None
    variables[NAME_VARIABLE] = process.below(_numbered("child" if is_own else "helper"))
    return lambda _: variables.update({NAME_VARIABLE: before})


def watch_forks() -> None:
    names = [""]

    def before() -> None:
        names[0] = process.below(_numbered("fork"))

    os.environ[NAME_VARIABLE] = process.name
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=before, after_in_child=lambda: process.become(names[0], None, process.is_batched))
