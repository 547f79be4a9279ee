"""Examining many files, in one process or several."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.examiner import Examiner, Outcome
from rl_migrate.codemods.versions.releases import Versions

_FILES_PER_WORKER = 16
_examiner: Examiner | None = None


@dataclass(frozen=True)
class Task:
    """All that a fresh process needs to examine a file of the project."""

    root: Path
    files: tuple[Path, ...]
    given: Mapping[Path, bytes]
    versions: Versions
    rule_names: frozenset[str]
    unsafe_fixes: bool

    def examiner(self, names: Names | None = None) -> Examiner:
        names = names or Names(Project(self.root, self.files, self.given))
        return Examiner(names, self.versions, self.rule_names, self.unsafe_fixes)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Syntax trees live for the whole run, and scanning them again and again costs more than building them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def outcomes(task: Task, names: Names, targets: Sequence[tuple[Path, str]], jobs: int | None) -> Iterator[Outcome]:
    count = min(jobs or os.cpu_count() or 1, len(targets) // _FILES_PER_WORKER, 61)  # 61 is Windows' limit
    if count < 2:
        examiner = task.examiner(names)
        yield from (examiner.examine(file, label) for file, label in targets)
        return
    done = 0
    while done < len(targets):
        try:
            for outcome in _pooled(task, names, targets[done:], count):
                done += 1
                yield outcome
        except BrokenProcessPool:
            # With one worker, the first file that gave no answer is the one that it died on.
            if count == 1:
                done += 1
                yield Outcome.lost(targets[done - 1][1], "the process that examined it was killed or crashed")
            count = 1


def _pooled(task: Task, names: Names, targets: Sequence[tuple[Path, str]], count: int) -> Iterator[Outcome]:
    # A forked worker inherits what is parsed already; forking is only sound on Linux and without threads.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(count, context, initializer=_start, initargs=(task, names if can_fork else None))
    try:
        yield from pool.map(_examine, targets, chunksize=4 if count > 1 else 1)
    finally:
        pool.shutdown(cancel_futures=True)


def _start(task: Task, names: Names | None) -> None:
    global _examiner
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interrupt, once
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()
    if names:
        names.project.on_load = None
    _examiner = task.examiner(names)


def _examine(target: tuple[Path, str]) -> Outcome:
    assert _examiner is not None
    return _examiner.examine(*target)


def _end_with_parent() -> None:
    """After a kill, a worker would wait for work for ever, and hold the project's lock."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
