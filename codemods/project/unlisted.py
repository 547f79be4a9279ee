"""Searches ignored and linked folders for source, past data and past the copies that builds and runs leave."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from rl_migrate.codemods.project.walking import MOST_ENTRIES, holds_output, is_own_folder, is_source

# They keep a tree of data cheap. A package is searched whole, and an import is followed past them.
MOST_FOLDERS_EACH = 100
MOST_FOLDERS = 2000

_LEFT_BY_A_RUN = re.compile(r"events\.out\.tfevents.*|\.hydra|(progress|.*monitor)\.csv|.*\.dist-info")
_CHECKPOINTS = (".ckpt", ".pt", ".pth")


def sources_in(entries: Iterable[Path]) -> Iterator[Path]:
    """The files among the entries, and the source files in the folders among them."""
    left = MOST_FOLDERS
    for entry in sorted(entries, key=lambda each: (len(each.parts), each)):
        if os.path.isfile(entry):  # noqa: PTH113  Path.is_file raises where it may not look.
            yield entry
            continue
        pending, floor = deque([entry]), max(left - MOST_FOLDERS_EACH, 0)
        while pending:
            folder = pending.popleft()
            is_package = os.path.lexists(folder / "__init__.py")
            if not is_package and (left <= floor or holds_output(folder.name) or folder.name.startswith(".")):
                continue
            left -= not is_package
            try:
                with os.scandir(folder) as listing:
                    found = sorted(islice(listing, None if is_package else MOST_ENTRIES), key=lambda each: each.name)
            except OSError:
                continue
            if is_package or not any(_marks_output(each.name, is_top=folder == entry) for each in found):
                yield from (folder / each.name for each in found if not each.is_symlink() and is_source(each))
                pending += [folder / each.name for each in found if _is_folder(each)]


def _marks_output(name: str, *, is_top: bool) -> bool:
    """A run has a folder of its own below the ignored one. In that one, a checkpoint may lie beside its script."""
    return _LEFT_BY_A_RUN.fullmatch(name) is not None or (not is_top and name.endswith(_CHECKPOINTS))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False) and is_own_folder(entry.path)
