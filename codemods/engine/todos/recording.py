"""Leaves a todo comment wherever the next run, which sees the migrated project, would forget something."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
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

_SETTLED = "the pin is raised, so this todo comment goes"
# The old imports, names and keys that these rules rewrite are also what shows the code's age.
_DATED_BY_CODE = ("gym", "pettingzoo", "sb3", "torchrl")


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
    is_changed: bool


def with_todos_recorded(
    report: Report, project: Project, subprojects: Sequence[Migrated], turned_off: Collection[str]
) -> Report:
    findings, notes, changes = list(report.findings), list(report.notes), {each.file: each for each in report.changes}
    wanted: dict[Path, list[tuple[Finding, str]]] = defaultdict(list)
    # A file counts as migrated only if every rule has been through it.
    is_whole = not report.failures and not any(covers(one, rule) for one in (*GROUPS, PINS_RULE) for rule in turned_off)
    for subproject in subprojects:
        files = {label_of(file): file for file in subproject.files}
        own = [finding for finding in report.findings if finding.path in files]
        for finding in filter(waits_for_pin, own):
            if not _ahead_of_pins([replace(finding, fixed=True, from_todo=False)], subproject):
                file = files[finding.path]
                changes[file] = _without_pins_todos(changes.get(file) or _unchanged(project, file))
                findings[findings.index(finding)] = replace(finding, kind="fix", fixed=True, message=_SETTLED)
        for finding, sources in _to_record(own, subproject, is_whole):
            wanted[files[finding.path]].append((finding, sources))
            findings += [finding] if finding.rule == PINS_RULE else []
        notes += unmet_notes(needs_of(own, subproject.versions), subproject.pins_after)
    for file, todos in wanted.items():
        try:
            change = changes.get(file) or _unchanged(project, file)
            changes[file] = replace(change, after=with_todos(file, change.after, _by_line(change, todos)))
        except UnreadableError as error:
            notes.append(f"A later run may not repeat the findings in {label_of(file)}: {error.cause}.")
    made = tuple(change for change in changes.values() if change.after != change.before)
    return replace(report, findings=tuple(findings), changes=made, notes=tuple(dict.fromkeys(notes)))


def _to_record(findings: Sequence[Finding], subproject: Migrated, is_whole: bool) -> Iterator[tuple[Finding, str]]:
    """Each finding that needs a comment, with the sources to name in it."""
    versions = subproject.versions
    of_other_files = _old_or_new(versions) if subproject.was_given_folders else versions
    for group, packages in GROUPS.items():
        own = [finding for finding in findings if covers(group, finding.rule)]
        ahead = _ahead_of_pins(own, subproject) if is_whole and own else {}
        has_moved = _has_evidence_moved(group, own, subproject)
        for finding in own:
            if not finding.fixed and not finding.from_todo and (has_moved or finding.path in ahead):
                yield finding, _sources(versions, packages)
        for finding in ahead.values():
            yield finding, _sources(of_other_files, [package for package in packages if package != "gym"])


def _has_evidence_moved(group: str, findings: Sequence[Finding], subproject: Migrated) -> bool:
    before, after = subproject.pins_before, subproject.pins_after
    if any(pinned_releases(each, before) != pinned_releases(each, after) for each in GROUPS[group]):
        return True
    if subproject.is_changed and not set(GROUPS[group]).isdisjoint(subproject.versions.dated):
        return True  # The commit of this run will be the newest.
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
    lowest = {}
    for package, target in subproject.versions.targets.items():
        specifiers = [pin.specifier for pin in after.of(package) if pin.file in after.files]
        is_bounded = any(has_floor(specifier) or is_below(specifier, target) for specifier in specifiers)
        if is_bounded and (releases := pinned_releases(package, after)) == pinned_releases(package, before):
            lowest[package] = releases[0]
    return lowest


def _old_or_new(versions: Versions) -> Versions:
    """A file that turns up in a folder after its migration may have been written for the target."""
    sources = {}
    for package, old in versions.sources.items():
        newest = max(old[-1], versions.targets[package])
        sources[package] = tuple(release for release in catalogue.releases(package) if old[0] <= release <= newest)
    return replace(versions, sources=sources)


def _sources(versions: Versions, packages: Sequence[str]) -> str:
    used = [package for package in packages if package in versions.used] or packages[:1]
    return " ".join(as_requirement(package, versions.sources[package]) for package in used)


def _unchanged(project: Project, file: Path) -> Change:
    data = project.read(file)
    return Change(label_of(file), file, data, data, open_document(file, data).encoding)


def _without_pins_todos(change: Change) -> Change:
    document = open_document(change.file, change.after)
    todos = read_todos(document, ((0, match) for match in TODO.finditer(document.code)))
    settled = [todo for todo in todos if todo.rule == PINS_RULE]
    return replace(change, after=without_todos(document, change.after, settled))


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
    place, lines = (finding.cell, finding.cell_line), document.code.splitlines()
    starts = {number: document.line_starts[number - 1] for number, line in enumerate(lines, 1) if line.strip()}
    return max((number for number, start in starts.items() if document.locate(start).cell == place), default=1)
