"""The folders of a project that are installed by themselves, and so have source releases of their own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from rl_migrate.codemods.dependencies.pin_targets import NEEDS_GYM, TIED_TO_TORCH
from rl_migrate.codemods.dependencies.pins import Pins, read_pins
from rl_migrate.codemods.project import roots
from rl_migrate.compat import catalogue

Entry = TypeVar("Entry")

# A folder that lists one of these brings its own stack. One that lists only sphinx or pytest uses the project's.
_STACK = frozenset({*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES, *NEEDS_GYM, *TIED_TO_TORCH})


def read_subprojects(root: Path, starts: Sequence[Path], files: Iterable[Path]) -> dict[Path, Pins]:
    """The root first, and then the subprojects around the files."""
    found = {root: read_pins(root, starts)}
    folders = {folder for parent in {file.parent for file in files} for folder in (parent, *parent.parents)}
    for folder in sorted(each for each in folders if root in each.parents):
        if roots.is_project(folder) or roots.holds_installed_packages(folder):
            pins = read_pins(folder, [folder])
            if pins.python or not _STACK.isdisjoint(pins.required):
                found[folder] = pins
    return found


def folder_of(subprojects: Mapping[Path, object], file: Path) -> Path:
    """A file outside the root counts as the root's, which is the first."""
    return next((folder for folder in file.parents if folder in subprojects), next(iter(subprojects)))


def entry_for(subprojects: Mapping[Path, Entry], file: Path) -> Entry:
    return subprojects[folder_of(subprojects, file)]


def with_python(subprojects: Mapping[Path, Pins], folder: Path) -> Pins:
    """Its own pins, or those of the nearest project around it that says which Python it is for."""
    around = (subprojects[each] for each in (folder, *folder.parents) if each in subprojects)
    return next((pins for pins in around if pins.python or pins.interpreters), subprojects[folder])
