"""Makes a file or folder appear whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rl_migrate.compat.stored.reading import StoredDataError


@contextmanager
def staged_beside(destination: Path, overwrite: bool) -> Iterator[Path]:
    """A path beside the destination, which takes its place once all is written."""
    workshop = Path(tempfile.mkdtemp(prefix=".rl-migrate-", dir=destination.parent))
    staged, replaced = workshop / "new", workshop / "old"
    try:
        yield staged
        for file in filter(Path.is_file, [staged, *staged.rglob("*")]):
            with file.open("r+b") as opened:
                os.fsync(opened.fileno())
        if os.path.lexists(destination):
            if not overwrite:
                raise StoredDataError(f"{destination}: it appeared during the run, and is left as it is")
            if staged.is_dir() or destination.is_dir():  # Only a file replaces a file in one step.
                destination.rename(replaced)
        staged.replace(destination)
    finally:
        if os.path.lexists(replaced) and not os.path.lexists(destination):
            replaced.rename(destination)
        shutil.rmtree(workshop, ignore_errors=True)
