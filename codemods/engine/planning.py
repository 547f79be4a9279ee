"""Plans the changes to one partition of a project, or takes the plan from the cache."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project, ProjectView
from rl_migrate.codemods.dependencies.choice import Stated, choose_versions, stated_packages
from rl_migrate.codemods.dependencies.history import History
from rl_migrate.codemods.dependencies.python import with_stack_python
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.dependencies.subprojects import folder_of, with_python
from rl_migrate.codemods.engine import cache
from rl_migrate.codemods.engine.examiner import Examiner
from rl_migrate.codemods.engine.helpers.copying import with_helpers_copied
from rl_migrate.codemods.engine.notebooks import Scripts
from rl_migrate.codemods.engine.outcome import Outcome, Terms
from rl_migrate.codemods.engine.partial_runs import ends_left_out
from rl_migrate.codemods.engine.processes import collector_paused
from rl_migrate.codemods.engine.todos.examining import half_migrated
from rl_migrate.codemods.engine.withdrawal import with_ties_held
from rl_migrate.codemods.engine.workers import Task, outcomes
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.report import Finding, Report, VersionChoice
from rl_migrate.compat.pins.reading import Pins


@dataclass(frozen=True)
class Partition:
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
    cache_key: bytes | None
    """For the inputs that all partitions share. None turns the cache off."""
    history: History = field(default_factory=History)
    raised_pythons: Mapping[Path, Version] = field(default_factory=dict)
    """By subproject, the Python that its raised pins need."""
    modernizes: bool = True
    keeps_gym: bool = False
    copies_helpers: bool = True


@dataclass(frozen=True)
class Plan:
    report: Report
    versions: Mapping[Path, Versions]
    covered: frozenset[Path]
    """The files that went through the rules."""


def plan(partition: Partition, on_step: Callable[[int, int], None] | None = None) -> Plan:
    """`on_step` is told of files parsed and files examined."""
    step = on_step or (lambda parsed, examined: None)
    if partition.cache_key is None:
        return _computed(partition, step)
    # What is hashed must be what is examined, so each file is read just once.
    partition = replace(partition, given=_contents(partition))
    entry = cache.Entry((partition.root, partition.targets[:1]), replace(partition, jobs=0))
    if isinstance(found := entry.load(), Plan):
        step(0, len(partition.targets))
        return found
    planned = _computed(partition, step)
    if not planned.report.failures:  # A failure may be the machine's.
        entry.store(planned)
    return planned


def _computed(partition: Partition, step: Callable[[int, int], None]) -> Plan:
    with collector_paused():
        scripts = Scripts(Project(partition.root, partition.files, partition.given))
        files, given = (*partition.files, *scripts.notebooks), {**partition.given, **scripts.contents}
        partition = replace(partition, files=files, given=given, targets=scripts.with_targets(partition.targets))
        project = Project(partition.root, partition.files, partition.given, lambda: step(1, 0))
        names = Names(project, partition.keeps_gym)
        versions, choices = _versions(partition, names)
        terms = Terms(versions, partition.turned_off, partition.unsafe_fixes, partition.keeps_gym)
        task, examiner = Task(partition.root, partition.files, partition.given, terms), Examiner(names, terms)
        results = []
        for (file, _), outcome in zip(
            partition.targets, outcomes(task, names, partition.targets, partition.jobs), strict=True
        ):
            results.append(outcome)
            step(0, file not in scripts.notebooks)
        results = with_ties_held(examiner, names.project, partition.targets, results)
        by_file = {file: outcome for (file, _), outcome in zip(partition.targets, results, strict=True)}
        ends = list(ends_left_out(names.project, by_file, lambda file: examiner.examine(file, "")))
        if partition.copies_helpers:
            by_file = with_helpers_copied(project, by_file, versions[partition.root])
        by_file = scripts.merged(by_file)
    covered = frozenset(file for file, outcome in by_file.items() if outcome.is_covered)
    return Plan(replace(_report(list(by_file.values()), ends), versions=tuple(choices)), versions, covered)


def _versions(partition: Partition, names: Names) -> tuple[dict[Path, Versions], list[VersionChoice]]:
    """For the subprojects around the targets. Of a subproject's, only what differs from the root's is announced."""
    root, *_ = partition.subprojects
    around = {folder for file, _ in partition.targets for folder in (file, *file.parents)}
    with_targets = {folder_of(partition.subprojects, file) for file, _ in partition.targets} or {root}
    owners = {file: folder_of(partition.subprojects, file) for file in partition.files}
    chosen: dict[Path, Versions] = {}
    distinct: dict[str, Versions] = {}
    announced: list[VersionChoice] = []

    def final(evidence: Names, versions: Versions) -> Versions:
        versions = half_migrated(evidence, versions, stated_packages(partition.sources))
        versions = replace(versions, modernizes=partition.modernizes)
        return distinct.setdefault(repr(versions), versions)  # The rules keep an analysis for each object.

    for folder in (each for each in partition.subprojects if each in around or each == root):
        own = [file for file, owner in owners.items() if owner == folder]
        evidence = names if len(own) == len(owners) else Names(ProjectView(names.project, own), names.keeps_gym)
        pins, python_pins = partition.subprojects[folder], with_python(partition.subprojects, folder)
        if folder in partition.raised_pythons:
            python_pins = with_stack_python(python_pins, partition.raised_pythons[folder])
        choose = partial(choose_versions, partition.sources, partition.goals, pins, python_pins, evidence)
        uncommitted = partition.history.uncommitted.intersection(own)
        versions, choices = choose(partition.history.days.get(folder) if len(uncommitted) < len(own) else None)
        chosen[folder] = final(evidence, versions)
        if versions.dated and uncommitted:
            chosen |= dict.fromkeys(uncommitted, final(evidence, choose(None)[0]))
        label = None if folder == root else label_of(folder)
        if folder in with_targets:
            announced += [replace(each, folder=label) for each in choices if each not in announced]
    return chosen, announced


def _contents(partition: Partition) -> dict[Path, bytes]:
    project, contents = Project(partition.root, partition.files, partition.given), {}
    for file in dict.fromkeys([*partition.files, *(file for file, _ in partition.targets)]):
        with suppress(UnreadableError):
            contents[file] = project.read(file)
    return contents


def _report(results: Sequence[Outcome], more: Sequence[Finding]) -> Report:
    return Report(
        findings=(*(finding for outcome in results for finding in outcome.findings), *more),
        changes=tuple(outcome.change for outcome in results if outcome.change),
        versions=(),
        files=sum(not (outcome.change and outcome.change.is_new) for outcome in results),
        failures=tuple(failure for outcome in results for failure in outcome.failures),
        unchecked=tuple(site for outcome in results for site in outcome.unchecked),
    )
