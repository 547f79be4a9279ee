"""Examining many files, in one process or several."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.engine.examiner import Examiner
from rl_migrate.codemods.engine.outcome import Outcome, Terms
from rl_migrate.codemods.engine.partitions import size_of
from rl_migrate.codemods.engine.processes import WorkerDiedError, can_fork, in_processes

BYTES_PER_WORKER = 500_000
"""Each worker repeats much of the others' analysis, so with less to do than this it gains nothing."""
_worker: Examiner | None = None


@dataclass(frozen=True)
class Task:
    """All that a fresh process needs to examine a file of the project."""

    root: Path
    files: tuple[Path, ...]
    given: Mapping[Path, bytes]
    terms: Terms


def outcomes(task: Task, names: Names, targets: Sequence[tuple[Path, str]], jobs: int) -> Iterator[Outcome]:
    if not targets:
        return
    count = min(jobs, len(targets), size_of([file for file, _ in targets]) // BYTES_PER_WORKER)
    examiner = Examiner(names, task.terms)
    if count < 2:
        yield from (examiner.examine(file, label) for file, label in targets)
        return
    if can_fork():
        examiner.prepare()
    done = 0
    while done < len(targets):
        try:
            start = (task, names if can_fork() else None)  # A forked worker inherits what is parsed already.
            for outcome in in_processes(_examine, targets[done:], count, _start, start, 4 if count > 1 else 1):
                done += 1
                yield outcome
        except WorkerDiedError:
            # With one worker, the first file that gave no answer is the one that it died on.
            if count == 1:
                done += 1
                yield Outcome.lost(targets[done - 1][1], "the process that examined it was killed or crashed")
            count = 1


def _start(task: Task, names: Names | None) -> None:
    global _worker
    names = names or Names(Project(task.root, task.files, task.given), task.terms.keeps_gym)
    names.project.on_load = None
    _worker = Examiner(names, task.terms)


def _examine(target: tuple[Path, str]) -> Outcome:
    assert _worker is not None
    return _worker.examine(*target)
