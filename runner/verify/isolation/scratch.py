"""A temporary folder that goes away however rl-migrate ends.

Run as a script, this waits for its standard input to close and then deletes the folder. It imports nothing of ours.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple


class Scratch(NamedTuple):
    folder: Path
    hold: IO[bytes]
    """The folder stays for as long as any process has this open."""


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Scratch]:
    folder = Path(tempfile.mkdtemp(prefix="rl-migrate-", dir=parent))
    command = [sys.executable, "-I", "-S", "-B", __file__, str(folder)]
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True) as own:
            assert own.stdin is not None
            yield Scratch(folder, own.stdin)
    finally:
        remove(folder)


def remove(folder: Path) -> None:
    """Also what is read-only. No link is followed."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files) if sys.platform == "win32" else folders:
            with suppress(OSError):
                if not (path := Path(parent, name)).is_symlink():
                    path.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM):  # A scheduler sends it to every process of a job.
        signal.signal(number, signal.SIG_IGN)
    sys.stdin.buffer.read()
    remove(Path(sys.argv[1]))
