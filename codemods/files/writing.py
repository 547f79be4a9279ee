"""Writes the changes of a run: all of them, or none."""

from __future__ import annotations

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from rl_migrate.codemods.report import Change


def write_changes(changes: Sequence[Change]) -> list[tuple[Change, str]]:
    """Returns the changes that were not made, with the cause: none, or all, with those at fault first."""
    failed = _write_all(changes)
    at_fault = {change.file for change, _ in failed}
    held_back = [change for change in changes if failed and change.file not in at_fault]
    return failed + [(change, "left as it was, so that the project is not half migrated") for change in held_back]


def _write_all(changes: Sequence[Change]) -> list[tuple[Change, str]]:
    with ExitStack() as cleanup:
        staged: list[tuple[Change, Path]] = []
        failed: list[tuple[Change, str]] = []
        for change in changes:
            try:
                _check_writable(change.file)
                _check_holds(change.file, change.before)
                staged.append((change, _stage(change.file, change.after, cleanup)))
            except OSError as error:
                failed.append((change, _cause(error)))
        return failed or _replace_all(staged, cleanup)


def _replace_all(staged: Sequence[tuple[Change, Path]], cleanup: ExitStack) -> list[tuple[Change, str]]:
    try:
        for change, temporary in staged:
            try:
                _check_holds(change.file, change.before)  # Again, since staging a large project takes a while.
                temporary.replace(change.file.resolve())
            except OSError as error:
                return [(change, _cause(error)), *_take_back(staged, cleanup)]
    except KeyboardInterrupt:
        _take_back(staged, cleanup)
        raise
    return []


def _take_back(staged: Sequence[tuple[Change, Path]], cleanup: ExitStack) -> list[tuple[Change, str]]:
    failed = []
    for change, temporary in staged:
        if not os.path.lexists(temporary):
            try:
                _check_holds(change.file, change.after)
                _stage(change.file, change.before, cleanup).replace(change.file.resolve())
            except OSError as error:
                failed.append((change, f"it was rewritten and could not be put back: {_cause(error)}"))
    return failed


def _check_writable(file: Path) -> None:
    # A rename needs no permission on the file that it replaces, and root passes every access check.
    if not file.stat().st_mode & 0o222 or not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")


def _check_holds(file: Path, expected: bytes) -> None:
    if not file.is_file() or file.read_bytes() != expected:
        raise OSError("the file changed while rl-migrate was running")


def _stage(file: Path, data: bytes, cleanup: ExitStack) -> Path:
    """A file that holds `data` and can take the place of `file`, or of what `file` links to."""
    file = file.resolve()
    descriptor, name = tempfile.mkstemp(prefix=".rl-migrate-", suffix=".tmp", dir=file.parent)
    temporary = Path(name)
    cleanup.callback(_discard, temporary)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(descriptor)
    _copy_attributes(file, temporary)
    return temporary


def _copy_attributes(original: Path, copy: Path) -> None:
    status = original.stat()
    if sys.platform != "win32":
        # One at a time: a user who may not give a file away may still set its group.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(copy, owner, group)
    try:
        shutil.copystat(original, copy)  # Also extended attributes, which hold access lists.
        os.utime(copy)  # With the old time, Python could go on using its old bytecode.
    except OSError:
        # Network shares and FAT refuse these calls, and give every file the same mode.
        if copy.stat().st_mode != status.st_mode:
            shutil.copymode(original, copy)


def _discard(temporary: Path) -> None:
    with suppress(OSError):
        temporary.unlink()


def _cause(error: OSError) -> str:
    return error.strerror or str(error)
