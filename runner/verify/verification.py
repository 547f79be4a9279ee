"""One call of `verify`, from the two trees to the verdict."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options
from rl_migrate.compat.catalogue.causes import changing_envs, successor_keywords
from rl_migrate.runner.launching import Program, prepared
from rl_migrate.runner.plan import START
from rl_migrate.runner.verify.causes import changed_envs, changed_optimizers
from rl_migrate.runner.verify.changed_numbers import changed_numbers
from rl_migrate.runner.verify.comparison import compare, ordered
from rl_migrate.runner.verify.curves import Curves, reward_curves
from rl_migrate.runner.verify.info_keys import info_keys
from rl_migrate.runner.verify.isolation.copies import Copies
from rl_migrate.runner.verify.isolation.overlays import Overlays
from rl_migrate.runner.verify.isolation.roots import protected, temporary_folder
from rl_migrate.runner.verify.isolation.scratch import scratch_folder
from rl_migrate.runner.verify.recording import Settings, Setup, Side, install_recorder, record
from rl_migrate.runner.verify.trace import Trace, count
from rl_migrate.runner.verify.verdict import Verdict, failure, judge, unrepeatable, with_changed_numbers

_USUAL_LENGTH = 5000
_SPARE_EVENTS = 500
"""How far the second run of the old side goes past twice the place of the difference."""


@dataclass(frozen=True)
class Launch:
    """What one side has for itself."""

    variables: Mapping[str, str] = field(default_factory=dict)
    """Added to the environment. The recorder goes before a PYTHONPATH."""
    words: tuple[str, ...] | None = None
    """What follows `python`, if not the words of the request's program."""


@dataclass(frozen=True)
class Request:
    old: Path
    new: Path
    program: Program
    old_python: str | None = None
    steps: int | None = None
    """None runs until learning has been seen."""
    tolerance: float = 1e-5
    timeout: float = 900
    source: tuple[str, ...] = ()
    """The values of --from, for the shims."""
    old_launch: Launch = Launch()
    new_launch: Launch = Launch()
    watched: Mapping[str, Collection[int]] = field(default_factory=dict)
    """Lines of the new tree, by POSIX path within it. The outcome says which of them ran."""
    mirror: str = ""
    """A temporary folder in which the old tree lies at the new one's whole path. It is left out of printed paths."""


@dataclass(frozen=True)
class Run:
    versions: dict[str, str]
    curves: Curves | None


@dataclass(frozen=True)
class Outcome:
    request: Request
    verdict: Verdict
    old: Run
    new: Run | None
    """None if the old side had failed already."""
    curves_of: str
    """The worker whose rewards the curves show, if it is not the main process."""
    executed: Mapping[str, set[int]] = field(default_factory=dict)
    """Those of the request's watched lines at which Python reported a line event on the new side."""


def verify(request: Request, progress: Callable[[int, int], None] | None = None) -> Outcome:
    trees = _tree("--old", request.old, request.program), _tree("--new", request.new, request.program)
    with scratch_folder(temporary_folder(trees)) as scratch:
        site, roots = install_recorder(scratch.folder / "site"), protected(trees, scratch.folder)
        overlays = Overlays(roots, scratch.folder / "layers")
        if overlays.is_possible():
            outcome = _compared(request, *trees, Setup(scratch, site, overlays), progress)
            if not overlays.may_have_caused(outcome.verdict.errors):
                return outcome
        return _compared(request, *trees, Setup(scratch, site, Copies(roots, scratch.folder)), progress)


def _compared(
    request: Request, old_tree: Path, new_tree: Path, setup: Setup, progress: Callable[[int, int], None] | None
) -> Outcome:
    with _old_side(request, old_tree, new_tree, setup) as (old_side, warnings):
        command = [sys.executable, *(request.new_launch.words or request.program.words)]
        runs = _Runs(
            request, setup, old_side, Side(new_tree, old_tree, command, request.new_launch.variables), progress
        )
        verdict, old, new = runs.judged()
        notes = [*verdict.notes, *warnings, *setup.isolation.notes()]
        return _outcome(request, replace(verdict, notes=notes), old, new)


@dataclass
class _Runs:
    """The old side leads and the new one follows. Only a difference calls for a second run of the old side."""

    request: Request
    setup: Setup
    old_side: Side
    new_side: Side
    progress: Callable[[int, int], None] | None
    _done: int = 0
    _length: int = 0

    def judged(self) -> tuple[Verdict, Trace, Trace | None]:
        request, keys = self.request, info_keys(self.old_side.tree, self.new_side.tree)
        settings = Settings(request.steps or 0, request.tolerance, info_keys=keys)
        old = self._run(self.old_side, replace(settings, changed_envs={env_id: [] for env_id in changing_envs()}))
        if verdict := failure(old, "old", request.timeout):
            return verdict, old, None
        settings = replace(settings, leader=str(old.folder))
        verdict, new = self._followed(old, settings)
        if verdict.kind == "unrepeatable" and verdict.difference and verdict.difference.concerns_seed:
            verdict, new = self._followed(old, replace(settings, checks_seeds=False))
            note = "The old script takes another seed in each run, as from a clock. So seeds were not compared."
            kind = "equal" if verdict.kind == "identical" else verdict.kind
            verdict = replace(verdict, kind=kind, notes=[*verdict.notes, note])
        if verdict.agrees and old.ending == "stopped":
            numbers = list(changed_numbers(self.old_side.tree, self.new_side.tree, new.executed()))
            verdict = with_changed_numbers(verdict, numbers, has_chosen_length=bool(request.steps))
        return verdict, old, new

    def _followed(self, old: Trace, settings: Settings) -> tuple[Verdict, Trace]:
        request, tolerance = self.request, self.request.tolerance
        changes = replace(
            settings,
            watched={path: list(lines) for path, lines in request.watched.items()},
            changed_envs={env_id: successor_keywords(env_id) for env_id in changed_envs(old.facts)},
            changed_optimizers=list(changed_optimizers(old.facts)),
        )
        new = self._run(self.new_side, changes)
        result = compare(old, new, tolerance)
        verdict = judge(old, new, result, request.timeout)
        if verdict.kind != "different":
            return verdict, new
        certain = next((found for found in result.numbers if not found.subject), None)
        most_events = 2 * (certain.step + certain.update) + _SPARE_EVENTS if certain else 0
        again = self._run(self.old_side, replace(settings, most_events=most_events))
        doubt = failure(again, "repeated old", request.timeout) or unrepeatable(old, again, tolerance)
        return doubt or judge(old, new, compare(old, new, tolerance, again), request.timeout), new

    def _run(self, side: Side, settings: Settings) -> Trace:
        def advance(done: int) -> None:
            length = self._length or max(self.request.steps or _USUAL_LENGTH, done)
            if self.progress:
                self.progress(self._done + min(done, length), self._done + length * (1 if self._length else 2))

        trace = record(side, self.setup, settings, self.request.timeout, advance)
        trace = replace(trace, mirror=self.request.mirror)
        self._length = self._length or max(count(trace.folder, "progress"), 1)
        self._done += self._length
        return trace


def _tree(flag: str, folder: Path, program: Program) -> Path:
    if not folder.is_dir():
        raise UsageError(f"{flag} {folder}: no such folder")
    if not program.is_module:
        if Path(program.name).is_absolute() or Path(os.path.normpath(program.name)).parts[:1] == ("..",):
            raise UsageError(f"{program.name}: give the script's path within the two trees")
        if not (folder / program.name).exists():
            raise UsageError(f"{folder / program.name}: no such file; SCRIPT is a path within both --old and --new")
    return folder.resolve()


@contextmanager
def _old_side(request: Request, tree: Path, other: Path, setup: Setup) -> Iterator[tuple[Side, list[str]]]:
    """With what `run` would warn of."""
    words, variables = request.old_launch.words or request.program.words, request.old_launch.variables
    if request.old_python is not None:
        if (python := shutil.which(request.old_python)) is None:
            raise UsageError(f"--old-python {request.old_python}: no such program")
        # A link is not followed: it is what makes a virtual environment.
        yield Side(tree, other, [str(Path(python).absolute()), *words], variables), []
        return
    from rl_migrate.runner.planning import make_plan

    here = Path.cwd()
    setup.isolation.reset()
    os.chdir(setup.isolation.place(tree))  # The plan knows a file by the path at which a run finds it.
    try:
        plan = make_plan(request.program, Options(source=request.source))
    finally:
        os.chdir(here)
    with prepared(plan, setup.scratch.folder) as folder:
        warnings = [f"On the old side: {setup.isolation.restored(note)}" for note in plan.notes]
        yield Side(tree, other, [sys.executable, str(folder / START), *words], variables), warnings


def _outcome(request: Request, verdict: Verdict, old: Trace, new: Trace | None) -> Outcome:
    strands = [*([verdict.difference.strand] if verdict.difference else []), *ordered(old.strands())]
    shown = next((strand for strand in strands if any(event.kind == "step" for event in old.events(strand))), None)

    def run(trace: Trace) -> Run:
        return Run(trace.facts.versions, reward_curves(trace, shown) if shown else None)

    label, executed = shown.label if shown else "", new.executed() if new else {}
    return Outcome(request, verdict, run(old), run(new) if new else None, label, executed)
