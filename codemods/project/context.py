"""Finds the rest of the project around the files that were asked for."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.limits import read_source
from rl_migrate.codemods.project.reading import is_yaml
from rl_migrate.codemods.project.walking import PYTHON_SUFFIXES
from rl_migrate.compat.pins import distributions
from rl_migrate.compat.pins.folders import (
    INSTALL_FOLDERS,
    holds_installed_packages,
    is_common_ground,
    is_package,
    is_project,
    names_in,
    outermost_package,
)

Walk = Callable[..., Iterator[Path]]
"""`walking.walk`, for a given root."""

# Past either limit, a folder that nothing marks as a project is taken for a heap of unrelated things.
MOST_UNMARKED_FILES = 300
MOST_UNMARKED_FOLDERS = 1000

# Loose on purpose: it also sees imports in the JSON of a notebook, and a name too many costs only time.
_IMPORT = re.compile(r"\bfrom[ \t]+(\w+)[\w.]*[ \t]+import\b|\bimport[ \t]+([\w., \t]+)")


def surroundings(root: Path, given: Collection[Path], found: Collection[Path], walk: Walk) -> set[Path]:
    """The project's Python files, given the paths that were named and the Python files `found` in them."""
    if root in given:
        return set(found)
    if is_project(root) and root.name not in INSTALL_FOLDERS:
        return _whole_project(root, given, found, walk)
    entries = {root / path.relative_to(root).parts[0] for path in given if path.is_relative_to(root)}
    if holds_installed_packages(root):
        entries.update(*map(distributions.top_level_entries, distributions.owners(root, given)))
        return {*found, *_python_in(entries.difference(given), walk)}
    own = {*found, *_python_in(filter(is_package, entries.difference(given)), walk)}
    neighbours = _whole_if_small(root, given, walk)
    return _with_imported_neighbours(own, root, walk) if neighbours is None else own | neighbours


def _whole_project(root: Path, given: Collection[Path], found: Collection[Path], walk: Walk) -> set[Path]:
    files = set(_python(walk(root, enter=lambda folder: folder not in given)))
    # A path may have been named inside a package that the walk passes over, such as an ignored one.
    packages = {outermost_package(folder) for folder in {path.parent for path in given}}
    missed = [
        package
        for package in filter(None, packages)
        if package.is_relative_to(root) and package / "__init__.py" not in files
    ]
    return files.union(found, _python_in(missed, walk))


def _whole_if_small(root: Path, given: Collection[Path], walk: Walk) -> set[Path] | None:
    if is_common_ground(root):
        return None
    folders = count()

    def enter(folder: Path) -> bool:
        if folder in given or (is_project(folder) and not is_package(folder)):
            return False
        return next(folders) < MOST_UNMARKED_FOLDERS

    files = set(islice(_python(walk(root, enter=enter)), MOST_UNMARKED_FILES + 1))
    return files if len(files) <= MOST_UNMARKED_FILES and next(folders) <= MOST_UNMARKED_FOLDERS else None


def _with_imported_neighbours(files: set[Path], root: Path, walk: Walk) -> set[Path]:
    unvisited = set(names_in(root))
    reached, pending = set(files), list(files)
    while pending:
        names = {name for module in _imported_by(pending.pop()) for name in (module, f"{module}.py")} & unvisited
        unvisited -= names
        new = set(_python_in((root / name for name in names), walk)) - reached
        reached |= new
        pending += new
    return reached


def _imported_by(file: Path) -> Iterator[str]:
    try:
        text = read_source(file).decode("utf-8", "replace")
    except (OSError, UnreadableError):
        return
    for module, modules in _IMPORT.findall(text):
        yield from re.findall(r"(?:^|,)\s*(\w+)", module or modules)


def _python_in(entries: Iterable[Path], walk: Walk) -> Iterator[Path]:
    for entry in entries:
        if not entry.is_symlink():
            yield from _python([entry] if entry.suffix.lower() in PYTHON_SUFFIXES and entry.is_file() else walk(entry))


def _python(files: Iterable[Path]) -> Iterator[Path]:
    return (file for file in files if not is_yaml(file))
