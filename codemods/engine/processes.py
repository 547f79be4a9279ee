"""Worker processes that end with their parent."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_ON_WINDOWS = 61


class WorkerDiedError(Exception):
    pass


@contextmanager
def collector_paused() -> Iterator[None]:
    """Syntax trees live long, and scanning them again and again costs more than building them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def can_fork() -> bool:
    """Forking is only sound on Linux and without threads."""
    return sys.platform == "linux" and threading.active_count() == 1


def in_processes(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    count: int,
    prepare: Callable[..., None] | None = None,
    arguments: tuple[object, ...] = (),
    batch: int = 1,
) -> Iterator[Result]:
    """The results in order. Each process first calls `prepare(*arguments)`."""
    import multiprocessing  # Slow to import, and a small project never needs it.
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if can_fork() else "spawn")
    pool = ProcessPoolExecutor(min(count, _MOST_ON_WINDOWS), context, _start, (prepare, arguments))
    try:
        yield from pool.map(work, items, chunksize=batch)
    except BrokenProcessPool:
        raise WorkerDiedError from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(prepare: Callable[..., None] | None, arguments: tuple[object, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interrupt, once
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    if prepare:
        prepare(*arguments)


def _end_with_parent() -> None:
    """After a kill, a worker would wait for work for ever, and hold the project's lock."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
