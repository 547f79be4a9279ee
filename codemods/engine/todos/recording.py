"""Leaves a todo comment wherever the next run, which sees the migrated project, would forget something."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from packaging.version import Version

from rl_migrate.codemods.analysis.project import Project
from rl_migrate.codemods.dependencies.choice import as_requirement, pinned_releases
from rl_migrate.codemods.dependencies.needs import GROUPS, needs_of, unmet_notes, waits_for_pin
from rl_migrate.codemods.dependencies.releases import Versions
from rl_migrate.codemods.engine.todos.comments import TODO, read_todos, with_todos, without_todos
from rl_migrate.codemods.engine.todos.examining import BEHIND
from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document
from rl_migrate.codemods.project.ignores import covers
from rl_migrate.codemods.project.labels import label_of
from rl_migrate.codemods.project.reading import open_document
from rl_migrate.codemods.report import PINS_RULE, Change, Finding, Report
from rl_migrate.compat import catalogue
from rl_migrate.compat.pins.reading import Pins
from rl_migrate.compat.pins.syntax import has_floor, is_below

_NEAR = 100
"""How many lines from its expected place a changed line is looked for."""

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
    was_given_folders: bool
    """False for a run on single files, which the rest of the project is still to follow."""


def with_todos_recorded(
    report: Report, project: Project, subprojects: Sequence[Migrated], turned_off: Collection[str]
) -> Report:
    recorder = _Recorder(report, project)
    # A file counts as migrated only if every rule has been through it.
    is_whole = not report.failures and not any(covers(one, rule) for one in (*GROUPS, PINS_RULE) for rule in turned_off)
    for subproject in subprojects:
        files = {label_of(file): file for file in subproject.files}
        findings = [each for each in report.findings if each.path in files]
        for finding in filter(waits_for_pin, findings):
            recorder.settle_pins(files[finding.path], finding, subproject)
        others = _old_or_new(subproject.versions) if subproject.was_given_folders else subproject.versions
        for group, packages in GROUPS.items():
            own = [each for each in findings if covers(group, each.rule)]
            sources = _sources(subproject.versions, packages)
            ahead = _ahead_of_pins(own, subproject) if is_whole else {}
            recorder.findings += ahead.values()
            has_moved = _has_evidence_moved(group, own, subproject)
            still_open = [each for each in own if not each.fixed and not each.from_todo]
            for finding in (each for each in still_open if has_moved or each.path in ahead):
                recorder.want(files[finding.path], finding, sources)
            for finding in ahead.values():
                recorder.want(
                    files[finding.path], finding, _sources(others, [each for each in packages if each != "gym"])
                )
        recorder.notes += unmet_notes(needs_of(findings, subproject.versions), subproject.pins_after)
    return recorder.report()


def _has_evidence_moved(group: str, findings: Sequence[Finding], subproject: Migrated) -> bool:
    before, after = subproject.pins_before, subproject.pins_after
    if any(pinned_releases(each, before) != pinned_releases(each, after) for each in GROUPS[group]):
        return True
    return group in _DATED_BY_CODE and any(each.fixed for each in findings)


def _ahead_of_pins(findings: Sequence[Finding], subproject: Migrated) -> dict[str, Finding]:
    """For each file, a finding at the first edit that does not work on a pin which had to stay."""
    lowest = _unchanged_pins(subproject)
    ahead: dict[str, Finding] = {}
    for finding in (each for each in findings if not each.from_todo) if lowest else ():
        needs = needs_of([finding], subproject.versions)
        if any(lowest[each].release[:2] < needs[each].release[:2] for each in needs.keys() & lowest.keys()):
            place = replace(finding, rule=PINS_RULE, kind="manual", fixed=False, differs=False, requires=())
            ahead.setdefault(finding.path, replace(place, message=BEHIND))
    return ahead


def _unchanged_pins(subproject: Migrated) -> dict[str, Version]:
    """For each package whose dependency files set a lower bound that the run has left as it was, that bound."""
    before, after = subproject.pins_before, subproject.pins_after
    return {
        package: pinned_releases(package, after)[0]
        for package in subproject.versions.targets
        if any(
            pin.file in after.files
            and (has_floor(pin.specifier) or is_below(pin.specifier, subproject.versions.targets[package]))
            for pin in after.of(package)
        )
        and pinned_releases(package, after) == pinned_releases(package, before)
    }


def _old_or_new(versions: Versions) -> Versions:
    """A file that turns up in a folder after its migration may have been written for the target."""
    sources = {
        package: tuple(
            each for each in catalogue.releases(package) if own[0] <= each <= max(own[-1], versions.targets[package])
        )
        for package, own in versions.sources.items()
    }
    return replace(versions, sources=sources)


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
        if not _ahead_of_pins([replace(finding, fixed=True, from_todo=False)], subproject):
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
    by_line, likeness = defaultdict(list), cache(_likeness)
    for finding, sources in wanted:
        index = min(_line_of(before, finding), len(old)) - 1
        _, start, end, first, last = next(each for each in blocks if each[1] <= index < each[2])
        if end - start == last - first:
            first += index - start
        elif last > first:
            middle = first + (index - start) * (last - first) // (end - start)
            near = sorted(range(max(first, middle - _NEAR), min(last, middle + _NEAR)), key=lambda at: abs(at - middle))
            first = max(near, key=lambda at: likeness(old[index], new[at]))
        by_line[first + 1].append((finding.rule, sources))
    return by_line


def _likeness(old: str, new: str) -> float:
    return difflib.SequenceMatcher(None, old, new).ratio()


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
