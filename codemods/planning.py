"""Plans the changes to one share of a project: its versions, and each file's outcome, from the cache or anew."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project, ProjectView
from rl_migrate.codemods.cache import Cache
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.files.labels import label_of
from rl_migrate.codemods.files.limits import MOST_YAML_BYTES
from rl_migrate.codemods.files.reading import is_yaml
from rl_migrate.codemods.holding import with_ties_held
from rl_migrate.codemods.left_out import ends_left_out
from rl_migrate.codemods.outcome import Outcome, Terms, recalled
from rl_migrate.codemods.processes import collector_paused
from rl_migrate.codemods.report import Finding, Report, VersionChoice
from rl_migrate.codemods.shares import size_of
from rl_migrate.codemods.versions.choice import Stated, choose_versions
from rl_migrate.codemods.versions.pins import Pins
from rl_migrate.codemods.versions.releases import Versions
from rl_migrate.codemods.versions.subprojects import folder_of, with_python
from rl_migrate.codemods.workers import Task, outcomes


@dataclass(frozen=True)
class Share:
    root: Path
    files: tuple[Path, ...]
    """To read."""
    targets: Sequence[tuple[Path, str]]
    """To rewrite, each with its label."""
    given: Mapping[Path, bytes]
    sources: Sequence[Stated]
    goals: Sequence[Stated]
    subprojects: Mapping[Path, Pins]
    turned_off: frozenset[str]
    unsafe_fixes: bool
    jobs: int
    uses_cache: bool


@dataclass(frozen=True)
class Plan:
    report: Report
    versions: Mapping[Path, Versions]
    covered: frozenset[Path]
    """The files that went through the rules."""


def plan(share: Share, on_step: Callable[[int, int], None] | None = None) -> Plan:
    """`on_step` is told of files parsed and files examined."""
    step = on_step or (lambda parsed, examined: None)
    with collector_paused():
        # What is hashed must be what is examined, so with a cache each file is read just once.
        given = _contents(share) if share.uses_cache else share.given
        names = Names(Project(share.root, share.files, given, lambda: step(1, 0)))
        cache = Cache(names.project, given) if share.uses_cache else None
        versions, choices = _versions(share, names)
        terms = Terms(versions, share.turned_off, share.unsafe_fixes)
        task = Task(share.root, share.files, given, terms, share.uses_cache)
        known = {file: recalled(names, terms, file, label) if cache else None for file, label in share.targets}
        unknown = [each for each in share.targets if known[each[0]] is None]
        step(0, len(known) - len(unknown))
        for (file, _), outcome in zip(unknown, outcomes(task, names, unknown, share.jobs), strict=True):
            known[file] = outcome
            step(0, 1)
        if cache:
            cache.save()
        first_try = [outcome for outcome in known.values() if outcome]
        task = replace(task, keeps_outcomes=False)
        results = with_ties_held(task, names, share.targets, first_try)
        by_file = dict(zip(known, results, strict=True))
        # Making an examiner reads every file's words, which most cached runs never need.
        examiner = functools.cache(lambda: task.examiner(names))
        ends = list(ends_left_out(names.project, by_file, lambda file: examiner().examine(file, "")))
    covered = frozenset(file for file, outcome in by_file.items() if outcome.is_covered)
    return Plan(replace(_report(results, ends), versions=tuple(choices)), versions, covered)


def _versions(share: Share, names: Names) -> tuple[dict[Path, Versions], list[VersionChoice]]:
    """For the subprojects around the targets. Of a subproject's, only what differs from the root's is announced."""
    root, *_ = share.subprojects
    around = {folder for file, _ in share.targets for folder in file.parents}
    with_targets = {folder_of(share.subprojects, file) for file, _ in share.targets} or {root}
    owners = {file: folder_of(share.subprojects, file) for file in share.files}
    chosen: dict[Path, Versions] = {}
    distinct: dict[str, Versions] = {}
    announced: list[VersionChoice] = []
    for folder in (each for each in share.subprojects if each in around or each == root):
        own = [file for file, owner in owners.items() if owner == folder]
        evidence = names if len(own) == len(owners) else Names(ProjectView(names.project, own))
        pins, python_pins = share.subprojects[folder], with_python(share.subprojects, folder)
        versions, choices = choose_versions(share.sources, share.goals, pins, python_pins, evidence)
        # The rules keep an analysis for each object.
        chosen[folder] = distinct.setdefault(repr(versions), versions)
        label = None if folder == root else label_of(folder)
        if folder in with_targets:
            announced += [replace(each, folder=label) for each in choices if each not in announced]
    return chosen, announced


def _contents(share: Share) -> dict[Path, bytes]:
    project, contents = Project(share.root, share.files, share.given), {}
    configurations = [file for file, _ in share.targets if is_yaml(file) and size_of([file]) <= MOST_YAML_BYTES]
    for file in (*share.files, *configurations):
        with suppress(UnreadableError):
            contents[file] = project.read(file)
    return contents


def _report(results: Sequence[Outcome], more: Sequence[Finding]) -> Report:
    return Report(
        findings=(*(finding for outcome in results for finding in outcome.findings), *more),
        changes=tuple(outcome.change for outcome in results if outcome.change),
        versions=(),
        files=len(results),
        failures=tuple(failure for outcome in results for failure in outcome.failures),
    )
