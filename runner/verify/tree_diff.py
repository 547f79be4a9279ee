"""The code that differs between the two trees."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rl_migrate.codemods.project.discovery import discover

_DEPENDENCY_FILES = ("pyproject.toml", "requirements*.txt", "setup.cfg")
_CODE = (".py", ".pyi", ".pyw", "")
_CONFIGURATION = (".yaml", ".yml")
"""Shown only where both trees have the file: the others may be logs of the runs, or hold keys."""


def changed_files(old: Path, new: Path, first: str) -> Iterator[tuple[str, list[str]]]:
    """Each file's path, with the lines of its unified diff. The file named `first` leads."""
    old, new = old.resolve(), new.resolve()
    before, after, leader = _files(old, new), _files(new, old), Path(first)
    for path in sorted({leader, *before, *after}, key=lambda each: (each != leader, each)):
        if path == leader or path.suffix not in _CONFIGURATION or (path in before and path in after):
            lines = list(difflib.unified_diff(_lines(old / path), _lines(new / path), lineterm=""))[2:]
            if lines:
                yield path.as_posix(), lines


def _files(tree: Path, other: Path) -> set[Path]:
    files = [each for each in discover([tree], tree, ()).targets if each.suffix in (*_CODE, *_CONFIGURATION)]
    files += [file for pattern in _DEPENDENCY_FILES for file in tree.glob(pattern)]
    inner = other if other != tree and other.is_relative_to(tree) else None
    return {file.relative_to(tree) for file in files if not (inner and file.is_relative_to(inner))}


def _lines(file: Path) -> list[str]:
    with suppress(OSError):
        return [line.decode("utf-8", "replace") for line in file.read_bytes().splitlines()]
    return []
