"""Starting worker processes, and noticing when one has died."""

from __future__ import annotations

import multiprocessing
import pickle
import sys
import warnings
from collections.abc import Iterable
from multiprocessing.process import BaseProcess
from typing import Any

from rl_migrate.compat.dispatch import implement_for

_SECONDS_TO_END = 2


def get_default_mp_start_method() -> str:
    """The program's start method if it has one, and otherwise "spawn". Asking does not fix it."""
    return multiprocessing.get_start_method(allow_none=True) or "spawn"


def get_mp_ctx(start_method: str | None = None) -> Any:
    """The multiprocessing context of a start method. Where the platform lacks that method, spawn's."""
    method = start_method or get_default_mp_start_method()
    if method not in _QUIET:
        raise ValueError(f"a start method is one of {', '.join(_QUIET)}, not {method!r}")
    return multiprocessing.get_context(method if method in multiprocessing.get_all_start_methods() else "spawn")


def set_mp_start_method_if_unset(start_method: str | None = None) -> str:
    """Set the program's start method unless it has one, and return the one in force."""
    if multiprocessing.get_start_method(allow_none=True) is None:
        multiprocessing.set_start_method(get_mp_ctx(start_method).get_start_method())
    return get_default_mp_start_method()


@implement_for("torch", None, "2.8")
def mp_sharing_strategy_for_spawn() -> str | None:
    """What to give `torch.multiprocessing.set_sharing_strategy` before spawning, or None to leave it."""
    return "file_system"  # These releases can fail to pass a tensor's file descriptor to a spawned process.


@mp_sharing_strategy_for_spawn.register("2.8")
def _() -> None:
    return None


class ProcessNoWarn(multiprocessing.Process):
    """A process that shows no warnings, and gives torch `num_threads` threads."""

    _start_method: Any = None

    def __init__(
        self, *args: Any, num_threads: int | None = None, _start_method: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.num_threads = num_threads
        self.filter_warnings_subprocess = getattr(sys.modules.get("torchrl"), "filter_warnings_subprocess", True)
        if _start_method is not None:
            self._start_method = get_mp_ctx(_start_method).get_start_method()

    @staticmethod
    def _Popen(process_obj: Any) -> Any:
        context: Any = multiprocessing.get_context(process_obj._start_method)
        return context.Process._Popen(process_obj)

    def run(self) -> None:
        with warnings.catch_warnings():
            if self.filter_warnings_subprocess:
                warnings.simplefilter("ignore")
            if self.num_threads is not None:
                import torch

                torch.set_num_threads(self.num_threads)
            super().run()


class _Spawned(ProcessNoWarn):
    _start_method = "spawn"


class _Forked(ProcessNoWarn):
    _start_method = "fork"


class _Served(ProcessNoWarn):
    _start_method = "forkserver"


_QUIET = {each._start_method: each for each in (_Spawned, _Forked, _Served)}


def make_process_no_warn_cls(ctx: Any = None) -> type[ProcessNoWarn]:
    """The `ProcessNoWarn` that can share the locks and queues of this context."""
    return ProcessNoWarn if ctx is None else _QUIET[ctx.get_start_method()]


def check_for_faulty_process(processes: Iterable[BaseProcess]) -> None:
    """If one of these workers is not running, end the others and raise `RuntimeError`. Closed ones do not count."""
    workers = [each for each in processes if not vars(each).get("_closed")]
    dead = [each for each in workers if not each.is_alive()]
    if not dead:
        return
    living = [each for each in workers if each not in dead]
    for worker in living:
        worker.terminate()
    for worker in living:
        worker.join(_SECONDS_TO_END)
        if worker.is_alive():
            worker.kill()
            worker.join()
    fates = (
        f"{each.name} {'was never started' if each.exitcode is None else f'ended with exit code {each.exitcode}'}"
        for each in dead
    )
    raise RuntimeError(f"At least one process failed: {'; '.join(fates)}")


def can_be_pickled(obj: object) -> bool:
    try:
        pickle.dumps(obj)
    except Exception:  # An object's own `__reduce__` may raise anything; a multiprocessing lock raises RuntimeError.
        return False
    return True
