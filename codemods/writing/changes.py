"""Writes the changes of a run: all of them, or none."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rl_migrate.codemods.report import Change
from rl_migrate.codemods.writing.journal import Journal, Record
from rl_migrate.codemods.writing.recovery import staged_back, states_of
from rl_migrate.codemods.writing.replacing import WriteError, put_in_place, stage, writing_to

_HELD_BACK = "left as it was, so that the project is not half migrated"
_NO_JOURNAL = "the journal cannot be written: "


def write_changes(by_home: Mapping[Path, Sequence[Change]]) -> list[tuple[str, str]]:
    """Write each folder's changes under a journal in it. Gives what was not written and why, the faults first."""
    by_journal = {Journal(home): changes for home, changes in by_home.items() if changes}
    failed: dict[str, str] = {}
    try:
        _write_all(by_journal, failed)
    except WriteError as error:
        failed = {error.path: error.cause, **failed}
    finally:
        for journal in by_journal:
            journal.tidy()
    held_back = [change.path for changes in by_home.values() for change in changes if change.path not in failed]
    return [*failed.items(), *((path, _HELD_BACK) for path in held_back)] if failed else []


def _write_all(by_journal: Mapping[Journal, Sequence[Change]], failed: dict[str, str]) -> None:
    """Every obstacle that shows before the first rename goes into `failed`. A later one is raised."""
    staged = []
    for journal, changes in by_journal.items():
        with writing_to(str(journal.folder), _NO_JOURNAL):
            journal.prepare()
        for change in changes:
            try:
                staged.append(stage(change, journal.folder))
            except WriteError as error:
                failed[error.path] = error.cause
    if failed:
        return
    written = (bytes(change.file) + change.after for change, _ in staged)
    run = hashlib.sha256(b"".join(written)).hexdigest() if len(by_journal) > 1 else None
    try:
        for journal, changes in by_journal.items():
            with writing_to(str(journal.folder), _NO_JOURNAL):
                journal.begin(Record(run, changes, [other.home for other in by_journal if other is not journal]))
        put_in_place(staged)
    except BaseException:
        for journal, changes in by_journal.items():
            failed |= _take_back(journal, changes) if journal.holds(journal.pending) else {}
        raise
    for journal in by_journal:
        journal.finish()


def _take_back(journal: Journal, changes: Sequence[Change]) -> dict[str, str]:
    journal.tidy()  # The new files that were not used may hold the space that the old ones need.
    failed = {}
    for change in changes:
        try:
            with writing_to(change.path):
                rewritten = states_of([change]).new
            put_in_place(staged_back(journal, rewritten))
        except WriteError as error:
            failed[change.path] = f"it was rewritten and could not be put back ({error.cause}); the next run will"
    if not failed:
        with suppress(OSError):
            journal.pending.unlink()
    return failed
