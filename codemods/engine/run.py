"""A whole run: find the files, choose the versions, plan every change, and only then write."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.dependencies.choice import Stated
from rl_migrate.codemods.dependencies.history import read_history
from rl_migrate.codemods.dependencies.needs import outgrows_python
from rl_migrate.codemods.dependencies.pin_gate import Gate
from rl_migrate.codemods.dependencies.pin_raising import helper_notes, with_pins_raised
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.dependencies.subprojects import folder_of, read_again, read_subprojects
from rl_migrate.codemods.engine.cache import key_of_project
from rl_migrate.codemods.engine.partitions import partitions
from rl_migrate.codemods.engine.planning import Partition, Plan
from rl_migrate.codemods.engine.processes import collector_paused
from rl_migrate.codemods.engine.scheduling import plan_all
from rl_migrate.codemods.engine.todos.recording import Migrated, with_todos_recorded
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options
from rl_migrate.codemods.project.discovery import Discovered, discover, find_root
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.project.roots import place_of, resolve_given
from rl_migrate.codemods.project.settings import Settings, read_settings
from rl_migrate.codemods.report import Finding, Report
from rl_migrate.codemods.rules import UNREADABLE, rule_names, rules_matching
from rl_migrate.codemods.writing.transaction import transact
from rl_migrate.compat.pins.releases import notes_on_later_pins

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class _Part:
    """The partition of a run that lies in one project."""

    root: Path
    paths: Sequence[Path]
    settings: Settings
    found: Discovered


@dataclass
class _Tally:
    """Progress in files. Parsing one and examining it count half each, as parsing may come long before."""

    total: int
    progress: Progress | None = None
    parsed: int = 0
    examined: int = 0

    def add(self, parsed: int = 0, examined: int = 0) -> None:
        self.parsed += parsed
        self.examined += examined
        if self.progress:
            self.progress((min(max(self.parsed, self.examined), self.total) + self.examined) // 2, self.total)


def run(
    paths: Sequence[Path], options: Options, *, write: bool, cache: bool = False, progress: Progress | None = None
) -> Report:
    parts = []
    for root, own in _by_project(paths).items():
        settings = read_settings(root)
        parts.append(_Part(root, own, settings, discover(own, root, [*settings.options.exclude, *options.exclude])))
    tally = _Tally(sum(len(part.found.targets) for part in parts), progress)
    return transact(
        {part.root: part.paths for part in parts},
        [file for part in parts for file in part.found.targets],
        lambda: _planned(parts, options, cache, tally),
        write=write,
    )


def run_on_bytes(data: bytes, options: Options, *, filename: Path | None = None) -> Report:
    """Migrate a text that is not on disk, with the settings and pins of the project around its name."""
    file = (filename or Path("<stdin>")).resolve()
    folder = next(each for each in file.parents if each.is_dir())
    root = find_root(folder)
    context = {file, *discover([file], root, ()).context} if file.is_file() else {file}
    part = _Part(root, [folder], read_settings(root), Discovered((file,), tuple(sorted(context)), ()))
    cut = _partitions(part, options, {file: data}, cache=False)
    return _completed(part, cut[0], plan_all(cut, _Tally(1).add), options)


def _by_project(paths: Sequence[Path]) -> dict[Path, list[Path]]:
    """A path inside another goes with that one, or its files would be rewritten twice."""
    resolved = {resolve_given(path): path for path in paths}
    by_root: dict[Path, list[Path]] = {}
    for full, path in resolved.items():
        around = (*reversed(full.parents), *reversed(place_of(path).parents), full)
        outermost = next(each for each in around if each in resolved)
        by_root.setdefault(find_root(outermost), []).append(path)
    return by_root


def _planned(parts: Sequence[_Part], options: Options, cache: bool, tally: _Tally) -> Report:
    cuts = [_partitions(part, options, {}, cache=cache) for part in parts]
    with collector_paused():
        plans = iter(plan_all([partition for cut in cuts for partition in cut], tally.add))
        own = [list(islice(plans, len(cut))) for cut in cuts]
        return _merged(
            [_completed(part, cut[0], each, options) for part, cut, each in zip(parts, cuts, own, strict=True)]
        )


def _partitions(part: _Part, options: Options, given: Mapping[Path, bytes], *, cache: bool) -> list[Partition]:
    """Those that hold a file to rewrite, and at least one."""
    saved, where = part.settings.options, f"{label_of(part.settings.file)}: " if part.settings.file else ""
    turned_off = _turned_off(options, saved, where)
    jobs = saved.jobs if options.jobs is None else options.jobs
    if jobs is not None and jobs < 1:
        raise UsageError(f"--jobs must be 1 or more, not {jobs}")
    subprojects = read_subprojects(part.root, part.paths, [*part.found.context, *part.found.targets])
    whole = Partition(
        root=part.root,
        files=part.found.context,
        targets=(),
        given=given,
        sources=[Stated(options.source, "--from"), Stated(saved.source, f"{where}from")],
        goals=[Stated(options.target, "--to"), Stated(saved.target, f"{where}to")],
        subprojects=subprojects,
        history=read_history(list(subprojects), part.found.context, given),
        turned_off=turned_off,
        unsafe_fixes=bool(saved.unsafe_fixes if options.unsafe_fixes is None else options.unsafe_fixes),
        jobs=jobs or os.cpu_count() or 1,
        cache_key=key_of_project(part.root, part.found.context) if cache else None,
        modernizes=options.modernizes,
        keeps_gym=options.keeps_gym,
        copies_helpers=options.writes_todos,
    )
    cut = partitions(part.root, part.found.context, part.found.targets)
    return [replace(whole, files=files, targets=[(each, label_of(each)) for each in own]) for files, own in cut]


def _report(part: _Part, partition: Partition, plans: Sequence[Plan]) -> Report:
    report = _merged([each.report for each in plans])
    unsearched = [
        Finding(label_of(path), 1, 1, UNREADABLE.name, "manual", cause) for path, cause in part.found.problems
    ]
    problems = (problem for pins in partition.subprojects.values() for problem in pins.problems)
    unread = [f"{label_of(file)} was not read for pins: {cause}" for file, cause in problems]
    changes = tuple(sorted(report.changes, key=lambda change: change.file))
    later = dict.fromkeys(note for pins in partition.subprojects.values() for note in notes_on_later_pins(pins))
    notes = (*report.notes, *unread, *later, *helper_notes(changes))
    return replace(report, findings=_in_order([*report.findings, *unsearched]), changes=changes, notes=notes)


def _completed(part: _Part, partition: Partition, plans: Sequence[Plan], options: Options) -> Report:
    """With what follows from the edits of all partitions: raised pins, and todo comments."""
    project = Project(part.root, part.found.context, partition.given)
    report = _report(part, partition, plans)
    versions = {
        folder: max(chosen, key=lambda each: len(each.sources["torchrl"]))  # The least known.
        for folder in partition.subprojects
        if (chosen := [plan.versions[folder] for plan in plans if folder in plan.versions])
    }
    gate = Gate(
        names=Names(project),
        report=report,
        examined=frozenset(part.found.targets),
        covered=frozenset().union(*(each.covered for each in plans)),
        unsearched=[folder for folder, _ in part.found.problems],
        turned_off=partition.turned_off,
        served=part.found.context,
        left_out=functools.cache(lambda: _findings_left_out(part, options)),
    )
    exclude = [*part.settings.options.exclude, *options.exclude]
    report = with_pins_raised(gate, partition.subprojects, versions, exclude)
    if not options.writes_todos:
        return report
    migrated = {folder: _migrated(part, partition, folder, own, report) for folder, own in versions.items()}
    pythons = {
        folder: each.versions.stack_python
        for folder, each in migrated.items()
        if outgrows_python(each.pins_before, each.pins_after)
    }
    if pythons and not partition.raised_pythons:
        # The rules may use more of Python then, and a second run is to find nothing left.
        cut = [replace(each, raised_pythons=pythons) for each in _partitions(part, options, {}, cache=False)]
        return _completed(part, cut[0], plan_all(cut, _Tally(0).add), options)
    report = replace(report, notes=(*report.notes, *_notes_on_settings(part.settings, report)))
    return with_todos_recorded(report, project, list(migrated.values()), partition.turned_off)


def _findings_left_out(part: _Part, options: Options) -> dict[Path, list[Finding]]:
    files = {label_of(file): file for file in sorted({*part.found.context} - {*part.found.targets})}
    others = replace(part, found=replace(part.found, targets=tuple(files.values())))
    found: dict[Path, list[Finding]] = {}
    for plan in plan_all(_partitions(others, options, {}, cache=False), _Tally(0).add):
        for finding in plan.report.findings:
            found.setdefault(files[finding.path], []).append(finding)
    return found


def _migrated(part: _Part, partition: Partition, folder: Path, versions: Versions, report: Report) -> Migrated:
    changed = {change.file: change.after for change in report.changes}
    before, after = partition.subprojects[folder], read_again(partition.subprojects, folder, part.paths, changed)
    files = [file for file in part.found.targets if folder_of(partition.subprojects, file) == folder]
    return Migrated(
        files, versions, before, after, any(map(Path.is_dir, part.paths)), not changed.keys().isdisjoint(files)
    )


def _notes_on_settings(settings: Settings, report: Report) -> list[str]:
    if not (settings.file and settings.options.source and report.changes):
        return []
    return [f"Once this is migrated, remove `from` in {label_of(settings.file)}, or new lines will be taken for old."]


def _turned_off(options: Options, saved: Options, where: str) -> frozenset[str]:
    unselected: set[str] = set()
    for layer, label in ((saved, f"{where}select"), (options, "--select")):
        if layer.select is not None:
            unselected = set(rule_names()) - rules_matching(layer.select, label) - {UNREADABLE.name}
    ignored = rules_matching(saved.ignore, f"{where}ignore") - set(options.select or ())
    return frozenset(unselected | ignored | rules_matching(options.ignore, "--ignore"))


def _merged(reports: Sequence[Report]) -> Report:
    return Report(
        findings=_in_order([finding for report in reports for finding in report.findings]),
        changes=tuple(change for report in reports for change in report.changes),
        versions=tuple(dict.fromkeys(choice for report in reports for choice in report.versions)),
        files=sum(report.files for report in reports),
        notes=tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        failures=tuple(failure for report in reports for failure in report.failures),
        unchecked=tuple(sorted(site for report in reports for site in report.unchecked)),
    )


def _in_order(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda each: (each.path, each.line, each.cell_line or 0, each.column, each.rule)))
