"""Leaves a todo comment wherever the next run, which sees the migrated project, would forget something."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.dependencies.choice import as_requirement, pinned_releases
from rl_migrate.codemods.dependencies.needs import GROUPS, needs_of, unmet_notes
from rl_migrate.codemods.dependencies.pins import Pins
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.engine.todos.comments import TODO, read_todos, with_todos, without_todos
from rl_migrate.codemods.engine.todos.examining import PINS_RULE, behind_message, packages_of
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document
from rl_migrate.codemods.project.ignores import covers
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.project.reading import open_document
from rl_migrate.codemods.report import Change, Finding, Report

# The old imports, names and keys that these rules rewrite are also what shows the code's age.
_DATED_BY_CODE = ("gym", "torchrl")


@dataclass(frozen=True)
class Migrated:
    """One subproject after a run."""

    files: Collection[Path]
    """Those that were examined."""
    versions: Versions
    pins_before: Pins
    pins_after: Pins


def with_todos_recorded(
    report: Report, project: Project, subprojects: Sequence[Migrated], turned_off: Collection[str]
) -> Report:
    recorder = _Recorder(report, project)
    # A file counts as migrated only if every rule has been through it.
    is_whole = not report.failures and not any(covers(one, rule) for one in (*GROUPS, PINS_RULE) for rule in turned_off)
    for subproject in subprojects:
        files = {label_of(file): file for file in subproject.files}
        findings = [each for each in report.findings if each.path in files]
        for finding in (each for each in findings if each.from_todo and each.rule == PINS_RULE):
            recorder.settle_pins(files[finding.path], finding, subproject)
        for group, packages in GROUPS.items():
            own = [each for each in findings if covers(group, each.rule)]
            sources = _sources(subproject.versions, packages)
            ahead = _ahead_of_pins(own, subproject, packages) if is_whole else {}
            recorder.findings += ahead.values()
            has_moved = _has_evidence_moved(group, own, subproject)
            still_open = [each for each in own if not each.fixed and not each.from_todo]
            for finding in (*ahead.values(), *(each for each in still_open if has_moved or each.path in ahead)):
                recorder.want(files[finding.path], finding, sources)
        recorder.notes += unmet_notes(needs_of(findings, subproject.versions), subproject.pins_after)
    return recorder.report()


def _has_evidence_moved(group: str, findings: Sequence[Finding], subproject: Migrated) -> bool:
    before, after = subproject.pins_before, subproject.pins_after
    if any(pinned_releases(each, before) != pinned_releases(each, after) for each in GROUPS[group]):
        return True
    return group in _DATED_BY_CODE and any(each.fixed for each in findings)


def _ahead_of_pins(findings: Sequence[Finding], subproject: Migrated, packages: Sequence[str]) -> dict[str, Finding]:
    """For each file, a finding at the first edit that does not work on a pin which had to stay."""
    newest = {each: pinned_releases(each, subproject.pins_after)[-1] for each in _old_pins(subproject)}
    message = behind_message(_sources(subproject.versions, packages))
    ahead: dict[str, Finding] = {}
    for finding in (each for each in findings if not each.from_todo) if newest else ():
        needs = needs_of([finding], subproject.versions)
        if any(newest[each] < needs[each] for each in packages if each in newest and each in needs):
            place = replace(finding, rule=PINS_RULE, kind="manual", fixed=False, differs=False, requires=())
            ahead.setdefault(finding.path, replace(place, message=message))
    return ahead


def _old_pins(subproject: Migrated) -> list[str]:
    """The packages that a dependency file still keeps to the releases that the code was written for."""
    before, after = subproject.pins_before, subproject.pins_after
    return [
        package
        for package, target in subproject.versions.targets.items()
        if any(pin.file in after.files for pin in after.of(package))
        and (last := pinned_releases(package, after)[-1]) == pinned_releases(package, before)[-1]
        and last.release[:2] < target.release[:2]
    ]


def _sources(versions: Versions, packages: Sequence[str]) -> str:
    used = [package for package in packages if package in versions.used] or packages[:1]
    return " ".join(as_requirement(package, versions.sources[package]) for package in used)


class _Recorder:
    def __init__(self, report: Report, project: Project) -> None:
        self._report, self._project = report, project
        self.findings = list(report.findings)
        self.notes = list(report.notes)
        self._changes = {change.file: change for change in report.changes}
        self._wanted: dict[Path, list[tuple[Finding, str]]] = defaultdict(list)

    def want(self, file: Path, finding: Finding, sources: str) -> None:
        self._wanted[file].append((finding, sources))

    def settle_pins(self, file: Path, finding: Finding, subproject: Migrated) -> None:
        change = self._change(file)
        document = open_document(file, change.after)
        todos = read_todos(document, ((0, match) for match in TODO.finditer(document.code)))
        own = [each for each in todos if each.rule == PINS_RULE]
        if not any(package in _old_pins(subproject) for each in own for package in packages_of(each)):
            self._changes[file] = replace(change, after=without_todos(document, change.after, own))
            settled = replace(finding, kind="fix", fixed=True, message="the pin is raised, so this todo comment goes")
            self.findings[self.findings.index(finding)] = settled

    def report(self) -> Report:
        for file, wanted in self._wanted.items():
            try:
                change = self._change(file)
                self._changes[file] = replace(change, after=with_todos(file, change.after, _by_line(change, wanted)))
            except UnreadableError as error:
                self.notes.append(f"A later run may not repeat the findings in {label_of(file)}: {error.cause}.")
        changes = tuple(change for change in self._changes.values() if change.after != change.before)
        return replace(
            self._report, findings=tuple(self.findings), changes=changes, notes=tuple(dict.fromkeys(self.notes))
        )

    def _change(self, file: Path) -> Change:
        if file in self._changes:
            return self._changes[file]
        data = self._project.read(file)
        return Change(label_of(file), file, data, data, open_document(file, data).encoding)


def _by_line(change: Change, wanted: Sequence[tuple[Finding, str]]) -> Mapping[int, list[tuple[str, str]]]:
    """By the lines of the rewritten code."""
    before, after = (open_document(change.file, data) for data in (change.before, change.after))
    old, new = ([line.strip() for line in each.code.splitlines()] for each in (before, after))
    blocks = difflib.SequenceMatcher(None, old, new).get_opcodes()
    by_line = defaultdict(list)
    for finding, sources in wanted:
        index = min(_line_of(before, finding), len(old)) - 1
        kind, start, _, first, last = next(each for each in blocks if each[1] <= index < each[2])
        if kind == "equal":
            first += index - start
        elif last > first:
            first = max(range(first, last), key=lambda at: difflib.SequenceMatcher(None, old[index], new[at]).ratio())
        by_line[first + 1].append((finding.rule, sources))
    return by_line


def _line_of(document: Document, finding: Finding) -> int:
    """In the document's code. In a notebook, the finding's own line is that of the JSON text."""
    if finding.cell is None:
        return finding.line
    place = finding.cell, finding.cell_line
    return max(
        (
            number
            for number, start in enumerate(document.line_starts[:-1], 1)
            if document.code[start : document.line_starts[number]].strip() and document.locate(start).cell == place
        ),
        default=1,
    )
