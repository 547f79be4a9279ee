"""Puts back what the newest rewrite on record changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.roots import find_git_root, find_root, resolve_given
from rl_migrate.codemods.project.walking import walk
from rl_migrate.codemods.writing.journal import Entry, Journal, Record
from rl_migrate.codemods.writing.locks import locked
from rl_migrate.codemods.writing.recovery import close, put_in_place, remove_staged_files, staged_back, standing_of
from rl_migrate.compat.pins.folders import is_common_ground, is_project


@dataclass(frozen=True)
class Undone:
    restored: tuple[Path, ...]
    edited: tuple[Path, ...]
    """Edited, moved or deleted since the rewrite, and left as they are."""
    is_refused: bool = False
    originals: Mapping[Path, tuple[Path, str]] = field(default_factory=dict)
    """For each edited file, the archive and the member with what it held before the rewrite."""
    earlier: int = 0
    """How many rewrites are left to undo."""
    elsewhere: tuple[Path, ...] = ()
    """The folders in which the same rewrite is still in place."""


def undo(path: Path, *, keep_edited: bool = False) -> Undone:
    """All the files are put back, or none. With `keep_edited`, all that were not edited since."""
    start = resolve_given(path)
    start = start if start.is_dir() else start.parent
    near = _journals_near(start)
    linked = _journals_linked(near)
    with locked({start, *(journal.home for journal in (*near, *linked))}, write=True):
        newest = _newest_records(start, _journals_near(start))
        records = _last_run(newest, [*near, *linked])
        standings = {journal: standing_of(record.entries) for journal, record in records.items()}
        # An interrupted run never reached its old files, so their edits stand in nobody's way.
        kept = {
            journal: [*own.edited_new, *own.gone, *([] if journal.holds(journal.pending) else own.edited_old)]
            for journal, own in standings.items()
        }
        edited = tuple(sorted(entry.file for entries in kept.values() for entry in entries))
        if edited and not keep_edited:
            return Undone((), edited, is_refused=True)
        staged, originals = {}, dict[Path, tuple[Path, str]]()
        try:
            for journal, standing in standings.items():
                journal.prepare()
                staged[journal] = staged_back(journal, standing.new)
            for journal, record in records.items():
                # From here on it is an interrupted rewrite, which any later run takes back.
                journal.move(journal.records()[0], journal.pending)
                put_in_place(staged[journal])
                originals |= _retire(journal, record, kept[journal])
        except OSError as error:
            raise UsageError(f"{error}; deal with that, then run `rl-migrate undo` again") from None
        finally:
            for journal in records:
                journal.tidy()
        earlier = {run for journal in newest for run in _runs(journal)}
    restored = tuple(sorted(each.file for own in staged.values() for each in own))
    elsewhere = {home for record in records.values() for home in record.others if record.run in _runs(Journal(home))}
    return Undone(restored, edited, originals=originals, earlier=len(earlier), elsewhere=tuple(sorted(elsewhere)))


def _retire(journal: Journal, record: Record, kept: Sequence[Entry]) -> dict[Path, tuple[Path, str]]:
    if not kept:
        close(journal, record.entries)
        return {}
    remove_staged_files(record.entries)
    archive = journal.set_aside()
    return {entry.file: (archive, f"{record.entries.index(entry)}.before") for entry in kept}


def _newest_records(start: Path, journals: Sequence[Journal]) -> dict[Journal, Record]:
    root = find_root(start)
    top = find_git_root(start) or root
    records = {}
    for journal in journals:
        if journal.home.is_relative_to(top) or not (is_project(root) or is_common_ground(journal.home)):
            records[journal] = journal.read(journal.records()[0])
            continue
        with suppress(UsageError, OSError):  # One above the project counts only if it rewrote something in it.
            record = journal.read(journal.records()[0])
            if any(entry.file.is_relative_to(root) for entry in record.entries):
                records[journal] = record
    if not records:
        raise UsageError(f"nothing to undo: no rewrite is on record in or around {start}")
    is_heap = not is_project(root) and not any(start.is_relative_to(journal.home) for journal in records)
    if is_heap and len(records) > 1 and not set.intersection(*map(_runs, records)):
        homes = ", ".join(sorted(str(journal.home) for journal in records))
        raise UsageError(f"several projects here have a rewrite to undo; name one: {homes}")
    return records


def _last_run(records: Mapping[Journal, Record], in_reach: Collection[Journal]) -> dict[Journal, Record]:
    starts = {(entry.file, entry.before) for record in records.values() for entry in record.entries}

    def lateness(journal: Journal) -> tuple[bool, bool, int, Path]:
        """A copy of the project has other times, so a rewrite that another one built on is never the last."""
        is_built_on = any((entry.file, entry.after) in starts for entry in records[journal].entries)
        return journal.holds(journal.pending), not is_built_on, journal.records()[0].stat().st_mtime_ns, journal.home

    latest = max(records, key=lateness)
    if (run := records[latest].run) is None:
        return {latest: records[latest]}
    beyond, known = {}, {journal.home for journal in records}
    for journal in (each for each in in_reach if each.home not in known):
        with suppress(UsageError, OSError, IndexError):
            beyond[journal] = journal.read(journal.records()[0])
    return {journal: record for journal, record in {**records, **beyond}.items() if record.run == run}


def _runs(journal: Journal) -> set[str | Path]:
    """One for each record. Those of a run on several projects are equal."""
    runs: set[str | Path] = set()
    for record in journal.records():
        with suppress(UsageError, OSError):
            runs.add(journal.read(record).run or record)
    return runs


def _journals_near(start: Path) -> list[Journal]:
    """Above the folder, and below it: `rl-migrate examples/old` keeps its journal there if that is a project."""
    folders = {start, *start.parents}

    def note(folder: Path) -> bool:
        folders.add(folder)
        return True

    ignored = _passed_over(start, note)
    return _journals_in(folders.union(each for each in ignored if not each.is_symlink()))


def _journals_linked(near: Collection[Journal]) -> list[Journal]:
    """Where links lead out of these projects. A run that was told to follow one kept a journal there."""
    homes = {journal.home for journal in near}
    targets = {each.resolve() for home in homes for each in _passed_over(home) if each.is_symlink()}
    return _journals_in({folder for target in targets for folder in (target, *target.parents)} - homes)


def _passed_over(top: Path, enter: Callable[[Path], bool] = lambda folder: True) -> list[Path]:
    found: list[Path] = []
    for _ in () if is_common_ground(top) else walk(top, top, enter=enter, on_passed_over=found.append):
        pass
    return found


def _journals_in(folders: Collection[Path]) -> list[Journal]:
    return [journal for journal in map(Journal, sorted(folders)) if journal.records()]
