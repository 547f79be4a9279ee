"""Brings the files of a record to one side of it: after an interrupted run, or for `undo`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.writing.journal import Entry, Journal, flush_folder
from rl_migrate.codemods.writing.replacing import BESIDE, Staged, cause_of, content, stage


@dataclass
class Standing:
    """Where the files of a record stand now."""

    old: list[Entry] = field(default_factory=list)
    new: list[Entry] = field(default_factory=list)
    edited_old: list[Entry] = field(default_factory=list)
    edited_new: list[Entry] = field(default_factory=list)
    gone: list[Entry] = field(default_factory=list)


def standing_of(entries: Iterable[Entry]) -> Standing:
    standing = Standing()
    for entry in entries:
        data = content(entry.file)
        if data is None:
            standing.gone.append(entry)
        elif data in (entry.before, entry.after):
            (standing.old if data == entry.before else standing.new).append(entry)
        else:
            (standing.edited_new if _is_nearer_to_new(entry, data) else standing.edited_old).append(entry)
    return standing


def recover(journal: Journal) -> str:
    """Take an interrupted rewrite back, or finish it if someone has built on it. Says which."""
    entries = journal.read(journal.pending).entries
    standing = standing_of(entries)
    if standing.edited_new and standing.edited_old:
        raise UsageError(
            f"a rewrite in {journal.home} was interrupted. Since then {standing.edited_new[0].file}, which it had "
            f"rewritten, and {standing.edited_old[0].file}, which it had not, were both edited. "
            "`rl-migrate undo --keep-edited` puts back the other files"
        )
    try:
        journal.prepare()
        if not standing.edited_new:
            put_in_place(staged_back(journal, standing.new))
            close(journal, entries)
            return "taken back"
        put_in_place([_staged(journal, entry.file, entry.before, entry.after) for entry in standing.old])
        remove_staged_files(entries)
        journal.finish()
        return "finished"
    except OSError as error:
        raise UsageError(f"a rewrite in {journal.home} was interrupted and cannot be mended yet: {error}") from None
    finally:
        journal.tidy()


def staged_back(journal: Journal, entries: Iterable[Entry]) -> list[Staged]:
    return [_staged(journal, entry.file, entry.after, entry.before) for entry in entries]


def put_in_place(staged: Sequence[Staged]) -> None:
    for each in staged:
        try:
            each.put_in_place()
        except OSError as error:
            raise OSError(f"{each.file}: {cause_of(error)}") from None
    for folder in {each.file.parent for each in staged}:
        flush_folder(folder)


def close(journal: Journal, entries: Iterable[Entry]) -> None:
    """The pending rewrite is taken back."""
    remove_staged_files(entries)
    journal.pending.unlink()


def _staged(journal: Journal, file: Path, old: bytes, new: bytes) -> Staged:
    try:
        return stage(file, old, new, journal.folder)
    except OSError as error:
        raise OSError(f"{file}: {cause_of(error)}") from None


def remove_staged_files(entries: Iterable[Entry]) -> None:
    for folder in {entry.file.parent for entry in entries}:
        with suppress(OSError):
            (folder / BESIDE).unlink()


def _is_nearer_to_new(entry: Entry, data: bytes) -> bool:
    before, after, now = (set(each.splitlines()) for each in (entry.before, entry.after, data))
    return len(now ^ after) < len(now ^ before)
