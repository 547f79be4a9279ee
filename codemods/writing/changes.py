"""Writes the changes of a run: all of them, or none."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rl_migrate.codemods.report import Change
from rl_migrate.codemods.writing.journal import Entry, Journal, Record, flush_folder
from rl_migrate.codemods.writing.recovery import close, put_in_place, staged_back, standing_of
from rl_migrate.codemods.writing.replacing import Staged, cause_of, stage

_HELD_BACK = "left as it was, so that the project is not half migrated"
_Failures = list[tuple[str, str]]


def write_changes(by_home: Mapping[Path, Sequence[Change]]) -> _Failures:
    """Write each folder's changes under a journal in it. Gives what was not written and why, the faults first."""
    by_journal = {Journal(home): changes for home, changes in by_home.items() if changes}
    try:
        failed = _write_all(by_journal)
    finally:
        for journal in by_journal:
            journal.tidy()
    if not failed:
        return []
    named = {path for path, _ in failed}
    return failed + [(each.path, _HELD_BACK) for own in by_journal.values() for each in own if each.path not in named]


def _write_all(by_journal: Mapping[Journal, Sequence[Change]]) -> _Failures:
    staged: list[tuple[Change, Staged]] = []
    failed: _Failures = []
    for journal, changes in by_journal.items():
        try:
            journal.prepare()
        except OSError as error:
            return [_not_kept(journal, error)]
        for change in changes:
            try:
                staged.append((change, stage(change.file, change.before, change.after, journal.folder)))
            except OSError as error:
                failed.append((change.path, cause_of(error)))
    if failed:
        return failed
    try:
        failed = _begin(by_journal) or _replace(staged)
    except BaseException:
        _take_back(by_journal)
        raise
    if failed:
        return failed + _take_back(by_journal)
    for journal in by_journal:
        journal.finish()
    return []


def _begin(by_journal: Mapping[Journal, Sequence[Change]]) -> _Failures:
    written = (bytes(change.file) + change.after for changes in by_journal.values() for change in changes)
    run = hashlib.sha256(b"".join(written)).hexdigest() if len(by_journal) > 1 else None
    for journal, changes in by_journal.items():
        try:
            journal.begin(Record(run, _entries(changes), [each.home for each in by_journal if each is not journal]))
        except OSError as error:
            return [_not_kept(journal, error)]
    return []


def _replace(staged: Sequence[tuple[Change, Staged]]) -> _Failures:
    for change, ready in staged:
        try:
            ready.put_in_place()
        except OSError as error:
            return [(change.path, cause_of(error))]
    for folder in {change.file.parent for change, _ in staged}:
        flush_folder(folder)
    return []


def _take_back(by_journal: Mapping[Journal, Sequence[Change]]) -> _Failures:
    failed: _Failures = []
    for journal, changes in by_journal.items():
        if not journal.holds(journal.pending):
            continue
        journal.tidy()  # The new files that were not used may hold the space that the old ones need.
        count = len(failed)
        for change in changes:
            try:
                put_in_place(staged_back(journal, standing_of(_entries([change])).new))
            except OSError as error:
                cause = str(error).removeprefix(f"{change.file}: ")
                failed.append((change.path, f"it was rewritten and could not be put back ({cause}); the next run will"))
        if len(failed) == count:
            with suppress(OSError):
                close(journal, _entries(changes))
    return failed


def _entries(changes: Sequence[Change]) -> list[Entry]:
    return [Entry(change.file, change.before, change.after) for change in changes]


def _not_kept(journal: Journal, error: OSError) -> tuple[str, str]:
    return str(journal.folder), f"the journal cannot be written: {cause_of(error)}"
