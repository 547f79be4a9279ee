"""What no run may change."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.walking import is_environment


def temporary_folder(trees: Collection[Path]) -> Path:
    folder = Path(tempfile.gettempdir()).resolve()
    for tree in filter(folder.is_relative_to, trees):
        raise UsageError(f"the temporary folder {folder} lies in {tree}; set TMPDIR to one outside both trees")
    return folder


def protected(trees: Collection[Path], scratch: Path) -> list[Path]:
    """The trees, and the files and folders to which links in them lead. None lies in another."""
    targets = {Path(os.path.realpath(each)) for tree in trees for each in entries_below(tree) if each.is_symlink()}
    # A link to a folder above a tree, to the temporary folder or to a device does not make that the project's.
    shared = {*scratch.parents, *(parent for tree in trees for parent in tree.parents)}
    roots = {*trees, *filter(_holds_data, targets - shared)}
    return sorted(root for root in roots if roots.isdisjoint(root.parents))


def entries_below(top: Path) -> Iterator[os.DirEntry[str]]:
    """Each folder before its content. Links are not followed, and virtual environments are not entered."""
    pending = [str(top)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as listing:
            for entry in listing:
                yield entry
                if entry.is_dir(follow_symlinks=False) and not is_environment(entry.path):
                    pending.append(entry.path)


def _holds_data(path: Path) -> bool:
    is_system = path.parts[1:2] in (("dev",), ("proc",), ("sys",)) and not path.is_relative_to("/dev/shm")
    return not is_system and (os.path.isfile(path) or os.path.isdir(path)) and not is_environment(str(path))  # noqa: PTH112, PTH113
