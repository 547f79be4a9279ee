"""A whole run: find the files, choose the versions, plan every change, and only then write."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.analysis.names import Names
from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.files.discovery import Discovered, discover, find_root
from rl_migrate.codemods.files.roots import resolve_given
from rl_migrate.codemods.files.transaction import transact
from rl_migrate.codemods.holding import with_ties_held
from rl_migrate.codemods.options import Options
from rl_migrate.codemods.report import Finding, Report
from rl_migrate.codemods.rules import UNREADABLE, all_rules, rules_matching
from rl_migrate.codemods.settings import Settings, read_settings
from rl_migrate.codemods.versions.choice import Stated, choose_versions
from rl_migrate.codemods.versions.pin_gate import Gate
from rl_migrate.codemods.versions.pin_raising import helper_notes, with_pins_raised
from rl_migrate.codemods.versions.pins import read_pins
from rl_migrate.codemods.workers import Task, collector_paused, outcomes

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class _Part:
    """The share of a run that lies in one project."""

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


def run(paths: Sequence[Path], options: Options, *, write: bool, progress: Progress | None = None) -> Report:
    parts = []
    for root, own in _by_project(paths).items():
        settings = read_settings(root)
        parts.append(_Part(root, own, settings, discover(own, root, [*settings.options.exclude, *options.exclude])))
    tally = _Tally(sum(len(part.found.targets) for part in parts), progress)
    return transact(
        {part.root: part.paths for part in parts},
        [file for part in parts for file in part.found.targets],
        lambda: _merged([_planned(part, options, {}, tally) for part in parts]),
        write=write,
    )


def run_on_bytes(data: bytes, options: Options, *, filename: Path | None = None) -> Report:
    """Migrate a text that is not on disk, with the settings and pins of the project around its name."""
    file = (filename or Path("<stdin>")).resolve()
    folder = next(each for each in file.parents if each.is_dir())
    root = find_root(folder)
    context = {file, *discover([file], root, ()).context} if file.is_file() else {file}
    part = _Part(root, [folder], read_settings(root), Discovered((file,), tuple(sorted(context)), ()))
    return _planned(part, options, {file: data}, _Tally(1))


def _by_project(paths: Sequence[Path]) -> dict[Path, list[Path]]:
    """A path inside another goes with that one, or its files would be rewritten twice."""
    resolved = {resolve_given(path): path for path in paths}
    by_root: dict[Path, list[Path]] = {}
    for full, path in resolved.items():
        outermost = next(each for each in (*reversed(full.parents), full) if each in resolved)
        by_root.setdefault(find_root(outermost), []).append(path)
    return by_root


def _planned(part: _Part, options: Options, given: Mapping[Path, bytes], tally: _Tally) -> Report:
    saved, where = part.settings.options, f"{_label(part.settings.file)}: " if part.settings.file else ""
    rule_names = _rule_names(options, saved, where)
    jobs = saved.jobs if options.jobs is None else options.jobs
    if jobs is not None and jobs < 1:
        raise UsageError(f"--jobs must be 1 or more, not {jobs}")
    pins = read_pins(part.root, part.paths)
    with collector_paused():
        names = Names(Project(part.root, part.found.context, given, lambda: tally.add(parsed=1)))
        versions, choices, notes = choose_versions(
            [Stated(options.source, "--from"), Stated(saved.source, f"{where}from")],
            [Stated(options.target, "--to"), Stated(saved.target, f"{where}to")],
            pins,
            names,
        )
        unsafe_fixes = bool(saved.unsafe_fixes if options.unsafe_fixes is None else options.unsafe_fixes)
        task = Task(part.root, part.found.context, given, versions, rule_names, unsafe_fixes)
        results, targets = [], [(file, _label(file)) for file in part.found.targets]
        for outcome in outcomes(task, names, targets, jobs):
            results.append(outcome)
            tally.add(examined=1)
        results = with_ties_held(task, names, targets, results)
    findings = [finding for outcome in results for finding in outcome.findings]
    findings += [Finding(_label(path), 1, 1, UNREADABLE.name, "manual", cause) for path, cause in part.found.problems]
    notes += [f"{_label(file)} was not read for pins: {cause}" for file, cause in pins.problems]
    changes = tuple(outcome.change for outcome in results if outcome.change)
    report = Report(
        findings=_in_order(findings),
        changes=changes,
        versions=tuple(choices),
        files=len(results),
        notes=(*notes, *helper_notes(changes)),
        failures=tuple(failure for outcome in results for failure in outcome.failures),
    )
    if given:  # Only that text may change.
        return report
    unsearched = [folder for folder, _ in part.found.problems]
    gate = Gate(names, report, frozenset(part.found.targets), unsearched, rule_names, _label)
    with collector_paused():
        return with_pins_raised(gate, versions, [*saved.exclude, *options.exclude])


def _rule_names(options: Options, saved: Options, where: str) -> frozenset[str]:
    selected = {rule.name for rule in all_rules()}
    for layer, label in ((saved, f"{where}select"), (options, "--select")):
        if layer.select is not None:
            selected = rules_matching(layer.select, label) | {UNREADABLE.name}
    ignored = rules_matching(saved.ignore, f"{where}ignore") - set(options.select or ())
    return frozenset(selected - ignored - rules_matching(options.ignore, "--ignore"))


def _merged(reports: Sequence[Report]) -> Report:
    return Report(
        findings=_in_order([finding for report in reports for finding in report.findings]),
        changes=tuple(change for report in reports for change in report.changes),
        versions=tuple(dict.fromkeys(choice for report in reports for choice in report.versions)),
        files=sum(report.files for report in reports),
        notes=tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        failures=tuple(failure for report in reports for failure in report.failures),
    )


def _in_order(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda each: (each.path, each.line, each.cell_line or 0, each.column, each.rule)))


def _label(file: Path) -> str:
    here = Path(os.path.realpath(Path.cwd()))
    return (file.relative_to(here) if file.is_relative_to(here) else file).as_posix()
