"""Finds the rest of the project around the files that were asked for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from rl_migrate.codemods.project.passed_over import text_of, top_names
from rl_migrate.codemods.project.reading import is_yaml
from rl_migrate.codemods.project.walking import PYTHON_SUFFIXES
from rl_migrate.compat.pins import distributions, folders
from rl_migrate.compat.pins.folders import is_package, is_project

Walk = Callable[..., Iterator[Path]]
"""`walking.walk`, for a given root."""

# Past either limit, a folder that nothing marks as a project is taken for a heap of unrelated things.
MOST_UNMARKED_FILES = 300
MOST_UNMARKED_FOLDERS = 1000


def surroundings(root: Path, given: Collection[Path], found: Collection[Path], walk: Walk) -> set[Path]:
    """The project's Python files, given the paths that were named and the Python files `found` in them."""
    if root in given:
        return set(found)
    if is_project(root) and root.name not in folders.INSTALL_FOLDERS:
        return _whole_project(root, given, found, walk)
    entries = {root / path.relative_to(root).parts[0] for path in given if path.is_relative_to(root)}
    if folders.holds_installed_packages(root):
        entries.update(*map(distributions.top_level_entries, distributions.owners(root, given)))
        return {*found, *_python_in(entries.difference(given), walk)}
    own = {*found, *_python_in(filter(is_package, entries.difference(given)), walk)}
    neighbours = _whole_if_small(root, given, walk)
    return _with_imported_neighbours(own, root, walk) if neighbours is None else own | neighbours


def _whole_project(root: Path, given: Collection[Path], found: Collection[Path], walk: Walk) -> set[Path]:
    files = set(_python(walk(root, enter=lambda folder: folder not in given)))
    # A path may have been named inside a package that the walk passes over, such as an ignored one.
    packages = filter(None, map(folders.outermost_package, {path.parent for path in given}))
    missed = {package for package in packages if package.is_relative_to(root) and package / "__init__.py" not in files}
    return files.union(found, _python_in(missed, walk))


def _whole_if_small(root: Path, given: Collection[Path], walk: Walk) -> set[Path] | None:
    if folders.is_common_ground(root):
        return None
    entered = count()

    def enter(folder: Path) -> bool:
        if folder in given or (is_project(folder) and not is_package(folder)):
            return False
        return next(entered) < MOST_UNMARKED_FOLDERS

    files = set(islice(_python(walk(root, enter=enter)), MOST_UNMARKED_FILES + 1))
    return files if len(files) <= MOST_UNMARKED_FILES and next(entered) <= MOST_UNMARKED_FOLDERS else None


def _with_imported_neighbours(files: set[Path], root: Path, walk: Walk) -> set[Path]:
    unvisited = set(folders.names_in(root))
    reached, pending = set(files), list(files)
    while pending:
        modules = top_names(text_of(pending.pop()))
        names = {name for module in modules for name in (module, f"{module}.py")} & unvisited
        unvisited -= names
        new = set(_python_in((root / name for name in names), walk)) - reached
        reached |= new
        pending += new
    return reached


def _python_in(entries: Iterable[Path], walk: Walk) -> Iterator[Path]:
    for entry in entries:
        if not entry.is_symlink():
            yield from _python([entry] if entry.suffix.lower() in PYTHON_SUFFIXES and entry.is_file() else walk(entry))


def _python(files: Iterable[Path]) -> Iterator[Path]:
    return (file for file in files if not is_yaml(file))
