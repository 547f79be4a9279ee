"""Replaces one file in two steps: all that can run out of space, then a rename."""

from __future__ import annotations

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rl_migrate.codemods.report import Change

BESIDE = ".rl-migrate.tmp"
"""The new file's name on the way to another file system."""

Staged = tuple[Change, Path]
"""A change, and the temporary file that holds its result."""


class WriteError(OSError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path, self.cause = path, cause


@contextmanager
def writing_to(path: str, what: str = "") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(path, what + (error.strerror or str(error))) from None


def stage(change: Change, folder: Path) -> Staged:
    """Write the result into `folder`, ready to take the place of the file."""
    with writing_to(change.path):
        _check_unchanged(change)
        # A rename needs no permission on the file that it replaces, and root passes every access check.
        if change.file.exists() and not (change.file.stat().st_mode & 0o222 and os.access(change.file, os.W_OK)):
            raise OSError("the file is read-only")
        if not os.access(change.file.parent, os.W_OK):
            raise OSError("its folder is read-only")
        descriptor, name = tempfile.mkstemp(suffix=".tmp", dir=folder)
        _fill(os.fdopen(descriptor, "wb"), Path(name), change)
    return change, Path(name)


def put_in_place(staged: Sequence[Staged]) -> None:
    for change, temporary in staged:
        with writing_to(change.path):
            try:
                _rename(temporary, change)
            except OSError as error:
                if error.errno != errno.EXDEV:
                    raise
                _replace_from_beside(change)
    for folder in {change.file.parent for change, _ in staged}:
        flush_folder(folder)


def flush_folder(folder: Path) -> None:
    """So that the renames in it outlast a loss of power. Not every system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def create_private(file: Path) -> BinaryIO:
    return open(file, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def content(change: Change) -> bytes | None:
    """None if no regular file is there, or a link now lies on the way to it. One that is still to be made is empty."""
    file = change.file
    if change.is_new and not os.path.lexists(file):
        return b""
    return file.read_bytes() if file.is_file() and Path(os.path.realpath(file)) == file else None


def _replace_from_beside(change: Change) -> None:
    beside = change.file.with_name(BESIDE)
    beside.unlink(missing_ok=True)
    try:
        _fill(create_private(beside), beside, change)
        _rename(beside, change)
    finally:
        beside.unlink(missing_ok=True)


def _rename(temporary: Path, change: Change) -> None:
    _check_unchanged(change)  # Again, since staging a large project takes a while.
    if change.is_new and not change.after:  # It is taken back.
        change.file.unlink()
    else:
        temporary.replace(change.file)


def _check_unchanged(change: Change) -> None:
    if content(change) != change.before:
        raise OSError("the file changed while rl-migrate was running")


def _fill(stream: BinaryIO, temporary: Path, change: Change) -> None:
    with stream:
        stream.write(change.after)
        stream.flush()
        os.fsync(stream.fileno())
    if change.is_new:
        _copy_attributes(change.file.parent, temporary)
        with suppress(OSError):
            temporary.chmod(temporary.stat().st_mode & 0o666)
    else:
        _copy_attributes(change.file, temporary)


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
