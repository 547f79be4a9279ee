"""Replaces one file in two steps: all that can run out of space, then a rename."""

from __future__ import annotations

import errno
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

BESIDE = ".rl-migrate.tmp"
"""The new file's name on the way to another file system."""


@dataclass(frozen=True)
class Staged:
    file: Path
    old: bytes
    new: bytes
    temporary: Path

    def put_in_place(self) -> None:
        _check_holds(self.file, self.old)  # Again, since staging a large project takes a while.
        try:
            self.temporary.replace(self.file)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            beside = self.file.with_name(BESIDE)
            beside.unlink(missing_ok=True)
            try:
                _fill(os.open(beside, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o600), self.new)
                _copy_attributes(self.file, beside)
                _check_holds(self.file, self.old)
                beside.replace(self.file)
            finally:
                beside.unlink(missing_ok=True)


_BINARY: int = getattr(os, "O_BINARY", 0)


def stage(file: Path, old: bytes, new: bytes, folder: Path) -> Staged:
    """Write `new` into `folder`, ready to take the place of `file`. Raises OSError."""
    _check_holds(file, old)
    # A rename needs no permission on the file that it replaces, and root passes every access check.
    if not file.stat().st_mode & 0o222 or not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, "the file is read-only")
    if not os.access(file.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "its folder is read-only")
    descriptor, name = tempfile.mkstemp(suffix=".tmp", dir=folder)
    _fill(descriptor, new)
    _copy_attributes(file, Path(name))
    return Staged(file, old, new, Path(name))


def content(file: Path) -> bytes | None:
    """None if no regular file is there, or a link now lies on the way to it."""
    return file.read_bytes() if file.is_file() and Path(os.path.realpath(file)) == file else None


def cause_of(error: OSError) -> str:
    return error.strerror or str(error)


def _check_holds(file: Path, expected: bytes) -> None:
    if content(file) != expected:
        raise OSError("the file changed while rl-migrate was running")


def _fill(descriptor: int, data: bytes) -> None:
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(descriptor)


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
