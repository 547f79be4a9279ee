"""Walks a folder for source files, past what is not the project's own."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from rl_migrate.codemods.files.gitignore import IgnoreRules
from rl_migrate.codemods.files.roots import INSTALL_FOLDERS

PYTHON_SUFFIXES = (".py", ".pyi", ".ipynb")
YAML_SUFFIXES = (".yaml", ".yml")

_TOOL_FOLDERS = INSTALL_FOLDERS | {
    ".bzr",
    ".direnv",
    ".eggs",
    ".git",
    ".hg",
    ".hypothesis",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".nox",
    ".pixi",
    ".pytest_cache",
    ".pytype",
    ".rl-migrate",
    ".ruff_cache",
    ".svn",
    ".tox",
    ".virtual_documents",
    "__MACOSX",
    "__pycache__",
    "__pypackages__",
    "node_modules",
}
# The last two mark what virtualenv made before it wrote a pyvenv.cfg.
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta", "bin/activate_this.py", "Scripts/activate_this.py")


def walk(
    top: Path,
    root: Path,
    *,
    enter: Callable[[Path], bool] = lambda folder: True,
    on_problem: Callable[[Path, str], None] = lambda folder, cause: None,
    suffixes: tuple[str, ...] = PYTHON_SUFFIXES + YAML_SUFFIXES,
) -> Iterator[Path]:
    """The Python and YAML files below `top`.

    No link is followed: what it points to is either found under its own name or outside what was asked for.
    """
    pending = [(top, IgnoreRules.above(top, root))]
    while pending:
        folder, inherited = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
            files = [entry.name for entry in entries if _is_source(entry, suffixes)]
            subfolders = [entry.name for entry in entries if _is_own_folder(entry)]
        except OSError as error:
            on_problem(folder, f"the folder cannot be read: {error.strerror}")
            continue
        rules = inherited.inside(folder)
        for name in files:
            if not rules.ignore(file := folder / name, is_folder=False):
                yield file
        for name in subfolders:
            if not rules.ignore(subfolder := folder / name, is_folder=True) and enter(subfolder):
                pending.append((subfolder, rules))


def _is_source(entry: os.DirEntry[str], suffixes: tuple[str, ...]) -> bool:
    return (
        entry.name.lower().endswith(suffixes)
        and not entry.name.startswith("._")  # macOS keeps a file's attributes under that name.
        and entry.is_file(follow_symlinks=False)
    )


def _is_own_folder(entry: os.DirEntry[str]) -> bool:
    if not entry.is_dir(follow_symlinks=False):
        return False
    if sys.platform == "win32" and entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return False
    if entry.name in _TOOL_FOLDERS or entry.name.endswith((".dist-info", ".egg-info")):
        return False
    return not any(os.path.lexists(f"{entry.path}/{marker}") for marker in _ENVIRONMENT_MARKERS)
