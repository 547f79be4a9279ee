"""What surrounds the planning of a run: the lock and the mending of an earlier run before it, the writing after it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rl_migrate.codemods.project.roots import find_root
from rl_migrate.codemods.report import Change, Report
from rl_migrate.codemods.writing.changes import write_changes
from rl_migrate.codemods.writing.journal import FOLDER, PENDING, Journal
from rl_migrate.codemods.writing.locks import locked
from rl_migrate.codemods.writing.recovery import recover
from rl_migrate.compat.pins.folders import is_common_ground, is_project


def transact(
    projects: Mapping[Path, Sequence[Path]], files: Iterable[Path], plan: Callable[[], Report], *, write: bool
) -> Report:
    """`projects` has the paths that were given, by their root, and `files` what was found in them."""
    linked = {find_root(path) for paths in projects.values() for path in paths if path.is_symlink()}
    folders = _folders_around([*projects, *linked], map(Path.resolve, files) if linked else files)
    with locked({*projects, *linked, *_interrupted(folders)}, write=write):
        interrupted = _interrupted(folders)
        if not write:
            report = plan()
            cause = "a rewrite here was interrupted; run rl-migrate without --check or --diff, or `rl-migrate undo`"
            return replace(report, failures=(*report.failures, *(f"{home}: {cause}" for home in interrupted)))
        notes = [f"An interrupted rewrite in {home} was {recover(Journal(home))} first." for home in interrupted]
        report = plan()
        failed = tuple(f"{path}: {cause}" for path, cause in write_changes(_by_home(projects, report.changes)))
        return replace(report, written=not failed, notes=(*notes, *report.notes), failures=report.failures + failed)


def _folders_around(roots: Iterable[Path], files: Iterable[Path]) -> set[str]:
    """Where the journal of a run that touched these files may lie."""
    folders: set[str] = set()
    starts = {*map(str, roots), *map(os.path.dirname, files)}
    beyond = {str(parent) for root in roots for parent in root.parents if is_common_ground(parent)}
    for folder in starts:
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition(os.sep)[0] or folder
    return folders - (beyond - starts)


def _interrupted(folders: Iterable[str]) -> list[Path]:
    journals = (Journal(Path(each)) for each in folders if os.path.lexists(f"{each}/{FOLDER}/{PENDING}"))
    return sorted(journal.home for journal in journals if journal.holds(journal.pending))


def _by_home(projects: Mapping[Path, Sequence[Path]], changes: Sequence[Change]) -> dict[Path, list[Change]]:
    innermost_first = sorted(projects, reverse=True)
    by_root: dict[Path, list[Change]] = {}
    for change in dict.fromkeys(replace(each, file=each.file.resolve()) for each in changes):
        root = next(filter(change.file.is_relative_to, innermost_first), None) or find_root(change.file)
        by_root.setdefault(root, []).append(change)
    by_home: dict[Path, list[Change]] = {}
    for root, own in by_root.items():
        by_home.setdefault(_home(root, projects.get(root, ()), own), []).extend(own)
    return by_home


def _home(root: Path, given: Sequence[Path], changes: Sequence[Change]) -> Path:
    """Where nothing marks the root, it is only a guess, and the journal stays with the files."""
    if is_project(root) and os.access(root, os.W_OK):
        return root
    folders = [path.resolve() for path in given if path.is_dir() and path.resolve().is_relative_to(root)]
    return Path(os.path.commonpath([*folders, *(change.file.parent for change in changes)]))
