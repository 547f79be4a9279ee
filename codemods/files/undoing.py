"""Puts back what the last rewrite changed."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.files.journal import Journal, Record
from rl_migrate.codemods.files.locks import locked
from rl_migrate.codemods.files.recovery import close, put_in_place, staged_back, standing_of
from rl_migrate.codemods.files.roots import find_git_root, find_root, is_common_ground, is_project, resolve_given
from rl_migrate.codemods.files.walking import walk


@dataclass(frozen=True)
class Undone:
    restored: tuple[Path, ...]
    edited: tuple[Path, ...]
    """Edited, moved or deleted since the rewrite, and left as they are."""
    is_refused: bool = False


def undo(path: Path, *, keep_edited: bool = False) -> Undone:
    """All the files are put back, or none. With `keep_edited`, all that were not edited since."""
    start = resolve_given(path)
    start = start if start.is_dir() else start.parent
    with locked({start, *(journal.home for journal in _journals_near(start))}, write=True):
        records = _last_run(start)
        standings = {journal: standing_of(record.entries) for journal, record in records.items()}
        edited = [entry.file for each in standings.values() for entry in (*each.edited_new, *each.gone)]
        # An interrupted run never reached these, so their edits stand in nobody's way.
        edited += [e.file for each, own in standings.items() if _newest(each) == each.last for e in own.edited_old]
        if edited and not keep_edited:
            return Undone((), tuple(sorted(edited)), is_refused=True)
        try:
            staged = {}
            for journal, standing in standings.items():
                journal.prepare()
                staged[journal] = staged_back(journal, standing.new)
            for journal, record in records.items():
                # From here on it is an interrupted rewrite, which any later run takes back.
                journal.move(_newest(journal), journal.pending)
                put_in_place(staged[journal])
                close(journal, record.entries)
        except OSError as error:
            raise UsageError(f"{error}; deal with that, then run `rl-migrate undo` again") from None
        finally:
            for journal in records:
                journal.tidy()
    return Undone(tuple(sorted(each.file for own in staged.values() for each in own)), tuple(sorted(edited)))


def _last_run(start: Path) -> Mapping[Journal, Record]:
    root = find_root(start)
    top = find_git_root(start) or root
    records = {}
    for journal in _journals_near(start):
        if journal.home.is_relative_to(top) or not (is_project(root) or is_common_ground(journal.home)):
            records[journal] = journal.read(_newest(journal))
            continue
        with suppress(UsageError, OSError):  # One above the project counts only if it rewrote something in it.
            record = journal.read(_newest(journal))
            if any(entry.file.is_relative_to(root) for entry in record.entries):
                records[journal] = record
    if not records:
        raise UsageError(f"nothing to undo: no rewrite is on record in or around {start}")
    is_heap = not is_project(root) and not any(start.is_relative_to(journal.home) for journal in records)
    runs = {journal: record.run or journal for journal, record in records.items()}
    if is_heap and len(set(runs.values())) > 1:
        homes = ", ".join(sorted(str(journal.home) for journal in records))
        raise UsageError(f"several projects here have a rewrite to undo; name one: {homes}")
    latest = max(records, key=lambda journal: (_newest(journal).stat().st_mtime_ns, journal.home))
    return {journal: record for journal, record in records.items() if runs[journal] == runs[latest]}


def _journals_near(start: Path) -> list[Journal]:
    """Above the folder, and below it: `rl-migrate examples/old` keeps its journal there if that is a project."""
    folders = [start, *start.parents]

    def note(folder: Path) -> bool:
        folders.append(folder)
        return True

    if not is_common_ground(start):
        for _ in walk(start, start, enter=note):
            pass
    return [journal for journal in map(Journal, sorted(folders)) if journal.holds(_newest(journal))]


def _newest(journal: Journal) -> Path:
    return journal.pending if journal.holds(journal.pending) else journal.last
