"""How a report names a file."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path


def label_of(file: Path) -> str:
    with suppress(ValueError):
        return file.relative_to(_resolved(Path.cwd())).as_posix()
    return file.as_posix()


@lru_cache(maxsize=1)
def _resolved(folder: Path) -> Path:
    return Path(os.path.realpath(folder))
