"""Puts back what the newest rewrite on record changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.roots import find_git_root, find_root, resolve_given
from rl_migrate.codemods.project.walking import walk
from rl_migrate.codemods.writing.journal import Journal, Record
from rl_migrate.codemods.writing.locks import locked
from rl_migrate.codemods.writing.recovery import remove_staged_files, staged_back, states_of
from rl_migrate.codemods.writing.replacing import put_in_place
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
        states = {journal: states_of(record.changes) for journal, record in records.items()}
        # An interrupted run never reached its old files, so their edits stand in nobody's way.
        kept = {
            journal: [*own.edited_new, *own.gone, *([] if journal.holds(journal.pending) else own.edited_old)]
            for journal, own in states.items()
        }
        edited = tuple(sorted(change.file for changes in kept.values() for change in changes))
        if edited and not keep_edited:
            return Undone((), edited, is_refused=True)
        staged, originals = {}, dict[Path, tuple[Path, str]]()
        try:
            for journal, own in states.items():
                journal.prepare()
                # An edited file may import a module that the rewrite made.
                staged[journal] = staged_back(journal, (one for one in own.new if not (one.is_new and edited)))
            for journal, record in records.items():
                # From here on it is an interrupted rewrite, which any later run takes back.
                journal.move(journal.records()[0], journal.pending)
                put_in_place(staged[journal])
                remove_staged_files(record.changes)
                if kept[journal]:
                    archive = journal.set_aside()
                    originals |= {one.file: (archive, f"{record.changes.index(one)}.before") for one in kept[journal]}
                else:
                    journal.pending.unlink()
        except OSError as error:
            raise UsageError(f"{error}; deal with that, then run `rl-migrate undo` again") from None
        finally:
            for journal in records:
                journal.tidy()
        earlier = {run for journal in newest for run in _runs(journal)}
    restored = tuple(sorted(change.file for own in staged.values() for change, _ in own))
    elsewhere = {home for record in records.values() for home in record.others if record.run in _runs(Journal(home))}
    return Undone(restored, edited, originals=originals, earlier=len(earlier), elsewhere=tuple(sorted(elsewhere)))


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
            if any(change.file.is_relative_to(root) for change in record.changes):
                records[journal] = record
    if not records:
        raise UsageError(f"nothing to undo: no rewrite is on record in or around {start}")
    is_heap = not is_project(root) and not any(start.is_relative_to(journal.home) for journal in records)
    if is_heap and len(records) > 1 and not set.intersection(*map(_runs, records)):
        homes = ", ".join(sorted(str(journal.home) for journal in records))
        raise UsageError(f"several projects here have a rewrite to undo; name one: {homes}")
    return records


def _last_run(records: Mapping[Journal, Record], in_reach: Collection[Journal]) -> dict[Journal, Record]:
    starts = {(change.file, change.before) for record in records.values() for change in record.changes}

    def lateness(journal: Journal) -> tuple[bool, bool, int, Path]:
        """A copy of the project has other times, so a rewrite that another one built on is never the last."""
        is_built_on = any((change.file, change.after) in starts for change in records[journal].changes)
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
    if not is_common_ground(top):
        list(walk(top, top, enter=enter, on_passed_over=found.append))
    return found


def _journals_in(folders: Collection[Path]) -> list[Journal]:
    return [journal for journal in map(Journal, sorted(folders)) if journal.records()]
