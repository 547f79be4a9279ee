"""The state of a project before its last rewrite, from the journals that `undo` reads."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.walking import PYTHON_SUFFIXES, walk
from rl_migrate.codemods.report import Change
from rl_migrate.codemods.writing.journal import FOLDER, Journal
from rl_migrate.compat.pins.folders import root_around
from rl_migrate.runner.verify.earlier_tree import Content, Earlier
from rl_migrate.runner.verify.isolation.roots import entries_below


@dataclass
class _Rewrite:
    changes: list[Change]
    time: int


def before_last_rewrite(tree: Path, count: int | None = None) -> Earlier:
    """`count` rewrites are taken back. By default, all that followed one another with no edit between."""
    rewrites = _rewrites(tree)
    if not rewrites:
        raise UsageError(
            f"no rewrite of {tree} is on record, so give the old tree as --old DIR or --old REVISION. "
            "If the code needed no change, `--old HEAD` with --old-python compares the two environments"
        )
    before: dict[Path, bytes] = {}
    edited: list[Path] = []
    taken, notes, start = 0, [], 0
    for rewrite in rewrites:
        if taken == count:
            break
        if taken and all((_content(change.file, before) or b"") == change.before for change in rewrite.changes):
            continue  # The user has taken it back, as with git.
        changed = [change.file for change in rewrite.changes if _content(change.file, before) != change.after]
        if changed and taken and count is None:
            notes.append(
                f"An earlier rewrite was not taken back, since {_named(changed, tree)} edited after it. "
                f"--rewrites {taken + 1} takes that one back too."
            )
            break
        before |= {change.file: change.before for change in rewrite.changes}
        edited += changed
        taken, start = taken + 1, rewrite.time
    if count is not None and count > taken:
        raise UsageError(f"--rewrites {count}: the journal of {tree} has only {taken}")
    if edited:
        notes.append(f"{_named(edited, tree)} edited after the rewrite. Those edits count as part of the migration.")
    if newer := [file for file in _code_newer_than(tree, start) if file not in before]:
        notes.append(
            f"{_named(newer, tree)} saved after the rewrite. The journal has no earlier copy, "
            "so both sides run the present one; --old REVISION would compare those edits too."
        )
    title = "before the last " + ("rewrite" if taken == 1 else f"{taken} rewrites")
    return Earlier(_as_contents(before), title, "before:", notes)


def rewritten_since(tree: Path, revision: Mapping[Path, Content | None]) -> dict[Path, Content | None]:
    """What rewrites have changed, as it was before the one that started from the files of this revision."""
    try:
        rewrites = _rewrites(tree)
    except (UsageError, OSError):  # The revision is of use without a journal.
        return {}
    held = {(file, content.data) for file, content in revision.items() if content}
    while rewrites and held.isdisjoint((change.file, change.before) for change in rewrites[-1].changes):
        rewrites.pop()
    return _as_contents({change.file: change.before for rewrite in rewrites for change in rewrite.changes})


def _as_contents(files: Mapping[Path, bytes]) -> dict[Path, Content | None]:
    """No rule edits an empty file, so one that held nothing was created."""
    return {file: Content(data, os.access(file, os.X_OK)) if data else None for file, data in files.items()}


def _rewrites(tree: Path) -> list[_Rewrite]:
    """Those that changed the project, the newest first. One run may have left a record in each of several journals."""
    root = root_around(tree)
    by_run: dict[object, _Rewrite] = {}
    for journal in _journals(tree):
        later = None
        for path in journal.records():
            try:
                record = journal.read(path)
            except (UsageError, OSError):
                if later is None and journal.home.is_relative_to(root):
                    raise
                break  # Nothing before a damaged record can be taken back.
            # A copy of the project has other times, so within a journal the order of the records decides.
            later = path.stat().st_mtime_ns if later is None else min(path.stat().st_mtime_ns, later - 1)
            if not any(change.file.is_relative_to(root) for change in record.changes):
                continue
            if path == journal.pending:
                raise UsageError(f"a rewrite in {journal.home} was interrupted; run it again, or `rl-migrate undo`")
            rewrite = by_run.setdefault(record.run or path, _Rewrite([], later))
            rewrite.changes += record.changes
    return sorted(by_run.values(), key=lambda rewrite: -rewrite.time)


def _journals(tree: Path) -> list[Journal]:
    below = (Path(entry.path).parent for entry in entries_below(tree) if entry.name == FOLDER)
    return [Journal(home) for home in sorted({*tree.parents, *below})]


def _content(file: Path, taken_back: dict[Path, bytes]) -> bytes | None:
    if file in taken_back:
        return taken_back[file]
    return file.read_bytes() if file.is_file() else None


def _code_newer_than(tree: Path, time: int) -> Iterator[Path]:
    return (file for file in walk(tree, tree) if file.suffix in PYTHON_SUFFIXES and file.stat().st_mtime_ns > time)


def _named(files: Sequence[Path], tree: Path) -> str:
    """With the verb."""
    first, *others = sorted(set(files))
    name = Path(os.path.relpath(first, tree)).as_posix()
    return f"{name} and {len(others)} more were" if others else f"{name} was"
