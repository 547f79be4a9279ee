"""Starts the recording, and hands each call of interest to its handler."""

from __future__ import annotations

import atexit
import sys

from rl_migrate.runner.verify.recorder import (
    calls,
    endings,
    envs,
    imports,
    lines,
    numpy_draws,
    optimizers,
    originals,
    printing,
    random_draws,
    seeding,
    spaces,
    specs,
    torch_draws,
    windows,
    workers,
)
from rl_migrate.runner.verify.recorder.journal import guarded, process, tally
from rl_migrate.runner.verify.recorder.settings import WATCHED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.calls import Ending

_ON_IMPORT: dict[str, Callable[[Any], None]] = {
    "random": seeding.seed_random,
    "numpy.random": seeding.seed_numpy,
    "torch": seeding.seed_torch,
    "threading": lambda threading: threading.settrace(_on_call),
}
_DRAWS: dict[str, Callable[[Any], None]] = {
    "random": random_draws.watch,
    "numpy.random": numpy_draws.watch,
    "torch": torch_draws.watch,
    "gym.utils.seeding": numpy_draws.watch_seeding,
    "gymnasium.utils.seeding": numpy_draws.watch_seeding,
    "rl_migrate.shims.gym._seeding": numpy_draws.watch_shim,
    **dict.fromkeys(("gym.spaces", "gymnasium.spaces", "rl_migrate.shims.gym._spaces"), spaces.watch),
}
_HOOKS = _ON_IMPORT, _DRAWS, windows.ON_IMPORT
_UNWATCHED = lines.unwatched_files


_HANDLERS: dict[str, Callable[[FrameType], Ending]] = {
    "reset": calls.reset,
    "_reset": calls.reset,
    "reset_wait": calls.reset,
    "step": calls.step,
    "_step": calls.step,
    "step_wait": calls.step,
    "step_async": calls.step_async,
    "step_and_maybe_reset": calls.step_and_maybe_reset,
    "make": envs.make,
    "add_param_group": optimizers.add_param_group,
    "backward": optimizers.backward,
    "seed": spaces.seed,
    "seed_space": spaces.seed,
    **dict.fromkeys(("old_np_random", "_old_np_random"), numpy_draws.copied_stream),
    "manual_seed": torch_draws.manual_seed,
    "set_rng_state": torch_draws.set_rng_state,
    "__repr__": printing.represent,
    "__str__": printing.represent,
    "sample": specs.sample,
    "rand": specs.rand,
    "start": workers.start,
    "_bootstrap": workers.bootstrap,
    "_execute_child": workers.execute_child,
    "run": endings.thread_runs,
    "invoke_excepthook": endings.thread_failed,
    "format_exc": endings.thread_failed,  # On Python 3.7.
    "_shutdown": endings.shutdown,
}


def _on_call(frame: FrameType, event: str, argument: Any) -> Any:
    # This runs for every call in the process.
    code = frame.f_code
    waiting = lines.waiting_in(code) if WATCHED and code.co_filename not in _UNWATCHED else None
    end = guarded(_HANDLERS[code.co_name], frame) if code.co_name in _HANDLERS else None
    return _follow(frame, end, waiting) if end or waiting else None


def _follow(frame: FrameType, end: Ending, waiting: set[int] | None) -> Any:
    def on_event(frame: FrameType, event: str, argument: Any) -> None:
        if event == "line" and waiting is not None:
            lines.ran(frame, waiting)
        elif event == "return":
            frame.f_trace = None  # Else the frame and its env would wait for the garbage collector.
            if end is not None:
                guarded(end, argument)

    frame.f_trace_lines = bool(waiting)
    return on_event


def _hook(name: str) -> Callable[[Any], None]:
    def run_all(module: Any) -> None:
        for hooks in _HOOKS:
            if name in hooks:
                hooks[name](module)

    return run_all


def _at_exit() -> None:
    process.note_facts()
    endings.first_thread_ends()
    if sys.gettrace() is not _on_call:
        tally("faults", "a debugger or a coverage tool took over sys.settrace\n")
    sys.settrace(None)


def begin() -> None:
    tally("started")
    workers.watch_forks()
    for hooks in _HOOKS:
        for name in hooks.keys() & sys.modules.keys():
            hooks[name](sys.modules[name])
    originals.guard()
    sys.meta_path.insert(0, imports.Watcher({name: _hook(name) for hooks in _HOOKS for name in hooks}))
    for stream in (sys.stdout, sys.stderr):
        if stream is not None:
            printing.watch(stream, own_only=stream is sys.stderr)
    atexit.register(_at_exit)
    sys.settrace(_on_call)
