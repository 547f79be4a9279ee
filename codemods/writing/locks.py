"""Keeps two runs from working on the same files at once. The system frees a lock when its process ends."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rl_migrate.compat.pins.folders import is_common_ground


@contextmanager
def locked(folders: Collection[Path], *, write: bool) -> Iterator[None]:
    """Wait for the runs in these folders, above them and below them. Runs that only read do not wait for each other."""
    above = {parent for folder in folders for parent in folder.parents if not is_common_ground(parent)}
    with ExitStack() as held:
        for folder in sorted({*folders, *above}):  # One order for all, so no two wait for each other.
            # Some network file systems have no locks. A file that another run has changed is still not overwritten.
            with suppress(OSError):
                _lock(folder, write and folder in folders, held)
        yield


def _say_waiting() -> None:
    import logging

    logging.getLogger("rl_migrate").warning("rl-migrate: waiting for another run in this project to end")


if sys.platform == "win32":

    def _lock(folder: Path, alone: bool, held: ExitStack) -> None:
        """Windows cannot lock a folder, so a file outside the project stands for it."""
        import hashlib
        import msvcrt
        import tempfile
        import time

        if not alone:
            return
        name = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()
        descriptor = os.open(Path(tempfile.gettempdir(), f"rl-migrate-{name}.lock"), os.O_RDWR | os.O_CREAT)
        held.callback(os.close, descriptor)
        has_waited = False
        while True:
            with suppress(PermissionError):
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                return
            if not has_waited:
                _say_waiting()
            has_waited = True
            time.sleep(0.1)

else:

    def _lock(folder: Path, alone: bool, held: ExitStack) -> None:
        """The lock is on the folder itself, so taking it writes nothing."""
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        held.callback(os.close, descriptor)
        mode = fcntl.LOCK_EX if alone else fcntl.LOCK_SH
        try:
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            _say_waiting()
            fcntl.flock(descriptor, mode)
        held.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # A forked process may still have it open.
