"""Turns the paths of a call into the files to rewrite and the files to read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.files.context import surroundings
from rl_migrate.codemods.files.globs import Exclusions
from rl_migrate.codemods.files.roots import find_root, resolve_given
from rl_migrate.codemods.files.walking import PYTHON_SUFFIXES, YAML_SUFFIXES, walk

__all__ = ["Discovered", "discover", "find_root"]

_PYTHON_SHEBANG = re.compile(rb"#!.*\b(python|pypy|uv run)")


@dataclass(frozen=True)
class Discovered:
    """Paths are absolute, free of links and sorted."""

    targets: tuple[Path, ...]
    """The files to rewrite."""
    context: tuple[Path, ...]
    """The project's Python files and notebooks, to read. The targets' are among them."""
    problems: tuple[tuple[Path, str], ...]
    """What was asked for but could not be searched, with the cause."""


def discover(paths: Sequence[Path], root: Path, exclude: Sequence[str]) -> Discovered:
    root = root.resolve()
    given = {resolve_given(path): path for path in paths}
    outside = {path if path.is_dir() else path.parent for path in given if not path.is_relative_to(root)}
    exclusions = Exclusions(exclude, [root, *outside])
    found: set[Path] = set()
    problems: dict[Path, str] = {}
    for path, as_typed in given.items():
        if path.is_dir():
            found.update(walk(path, root, on_problem=problems.__setitem__))
        elif _is_supported(path):
            found.add(path)
        elif not exclusions.cover(path):
            raise UsageError(
                f"{as_typed}: not a file that rl-migrate rewrites "
                f"({', '.join(PYTHON_SUFFIXES + YAML_SUFFIXES)}, or a script with a python shebang)"
            )
    python_files = {file for file in found if file.suffix.lower() not in YAML_SUFFIXES}
    return Discovered(
        targets=tuple(sorted(file for file in found if not exclusions.cover(file))),
        context=tuple(sorted(surroundings(root, given, python_files))),
        problems=tuple(sorted(item for item in problems.items() if not exclusions.cover(item[0], is_folder=True))),
    )


def _is_supported(file: Path) -> bool:
    if not file.is_file():
        return False
    if file.suffix.lower() in PYTHON_SUFFIXES + YAML_SUFFIXES:
        return True
    try:
        with file.open("rb") as stream:
            return _PYTHON_SHEBANG.match(stream.readline(256)) is not None
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}") from error
