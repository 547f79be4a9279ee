"""The paths that a user gives, and the project and the repository around them."""

from __future__ import annotations

import os
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.compat.pins.folders import is_common_ground, root_around


def find_root(path: Path) -> Path:
    """The folder of the project around a file or folder, with links resolved."""
    path = resolve_given(path)
    return root_around(path if path.is_dir() else path.parent)


def resolve_given(path: Path) -> Path:
    try:
        return path.resolve(strict=True)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except (RuntimeError, ValueError) as error:  # A loop of links before Python 3.13; a null character.
        raise UsageError(f"{path}: {error}") from error


def place_of(path: Path) -> Path:
    """Resolved, but for a link at its end."""
    return path.parent.resolve() / path.name if path.is_symlink() else path.resolve()


def find_git_root(folder: Path) -> Path | None:
    """The nearest work tree, unless it is one that keeps the dotfiles of a home folder."""
    for candidate in (folder, *folder.parents):
        if os.path.lexists(candidate / ".git"):
            return None if is_common_ground(candidate) else candidate
    return None
