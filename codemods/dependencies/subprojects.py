"""The folders of a project that are installed by themselves, and so have source releases of their own."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.stack import NEEDS_GYM, TIED_TO_TORCH
from rl_migrate.compat.pins.folders import holds_installed_packages, is_project
from rl_migrate.compat.pins.reading import Pins, read_pins, read_script_pins

Entry = TypeVar("Entry")

_STACK = frozenset({*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES, *NEEDS_GYM, *TIED_TO_TORCH})
# Any other pinned package may bring a torch or numpy of its own time.
_TOOLS = re.compile(
    r".*(sphinx|pytest|flake8|mkdocs|myst).*|black|coverage|docutils|furo|hypothesis|isort|mypy|pip|pre-commit|pylint"
    r"|ruff|setuptools|tox|twine|wheel"
)


def read_subprojects(root: Path, starts: Sequence[Path], files: Collection[Path]) -> dict[Path, Pins]:
    """The root first, and then the subprojects around the files. A script that lists its own needs is one too."""
    found = {root: read_pins(root, starts)}
    folders = {folder for parent in {file.parent for file in files} for folder in (parent, *parent.parents)}
    for folder in sorted(each for each in folders if root in each.parents):
        if is_project(folder) or holds_installed_packages(folder):
            pins = read_pins(folder, [folder])
            has_libraries = not all(_TOOLS.fullmatch(pin.package) for pin in pins.pins)
            if pins.python or has_libraries or not _STACK.isdisjoint(pins.required):
                found[folder] = pins
    return found | {file: own for file in sorted(set(files)) if (own := read_script_pins(file))}


def folder_of(subprojects: Mapping[Path, object], file: Path) -> Path:
    """A file outside the root counts as the root's, which is the first."""
    return next((folder for folder in (file, *file.parents) if folder in subprojects), next(iter(subprojects)))


def entry_for(subprojects: Mapping[Path, Entry], file: Path) -> Entry:
    return subprojects[folder_of(subprojects, file)]


def with_python(subprojects: Mapping[Path, Pins], folder: Path) -> Pins:
    """Its own pins, or those of the nearest project around it that says which Python it is for."""
    around = (subprojects[each] for each in (folder, *folder.parents) if each in subprojects)
    return next((pins for pins in around if pins.python or pins.interpreters), subprojects[folder])
