"""Brings the files of a record to one side of it: after an interrupted run, or for `undo`."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.report import Change
from rl_migrate.codemods.writing.journal import Journal
from rl_migrate.codemods.writing.replacing import BESIDE, Staged, content, put_in_place, stage


@dataclass
class FileStates:
    """What the files of a record hold now."""

    old: list[Change] = field(default_factory=list)
    new: list[Change] = field(default_factory=list)
    edited_old: list[Change] = field(default_factory=list)
    edited_new: list[Change] = field(default_factory=list)
    gone: list[Change] = field(default_factory=list)


def states_of(changes: Iterable[Change]) -> FileStates:
    states = FileStates()
    for change in changes:
        data = content(change)
        if data is None:
            states.gone.append(change)
        elif data in (change.before, change.after):
            (states.old if data == change.before else states.new).append(change)
        else:
            before, after, now = (set(text.splitlines()) for text in (change.before, change.after, data))
            (states.edited_new if len(now ^ after) < len(now ^ before) else states.edited_old).append(change)
    return states


def recover(journal: Journal) -> str:
    """Take an interrupted rewrite back, or finish it if someone has built on it. Says which."""
    changes = journal.read(journal.pending).changes
    states = states_of(changes)
    if states.edited_new and states.edited_old:
        raise UsageError(
            f"a rewrite in {journal.home} was interrupted. Since then {states.edited_new[0].file}, which it had "
            f"rewritten, and {states.edited_old[0].file}, which it had not, were both edited. "
            "`rl-migrate undo --keep-edited` puts back the other files"
        )
    try:
        journal.prepare()
        remove_staged_files(changes)
        if states.edited_new:
            put_in_place([stage(change, journal.folder) for change in states.old])
            journal.finish()
            return "finished"
        put_in_place(staged_back(journal, states.new))
        journal.pending.unlink()
        return "taken back"
    except OSError as error:
        raise UsageError(f"a rewrite in {journal.home} was interrupted and cannot be mended yet: {error}") from None
    finally:
        journal.tidy()


def staged_back(journal: Journal, changes: Iterable[Change]) -> list[Staged]:
    return [stage(replace(change, before=change.after, after=change.before), journal.folder) for change in changes]


def remove_staged_files(changes: Iterable[Change]) -> None:
    """Those that a killed run left among the project's files."""
    for folder in {change.file.parent for change in changes}:
        with suppress(OSError):
            (folder / BESIDE).unlink()
