"""The folders of a project that are installed by themselves, and so have source releases of their own."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.packages import ALWAYS_NEED_GYM, LEFT_GYM
from rl_migrate.compat.catalogue.stack import BRING_TORCHRL, TIED_TO_TORCH, is_tool
from rl_migrate.compat.pins.folders import holds_installed_packages, is_project
from rl_migrate.compat.pins.reading import Pins, read_pins, read_script_pins

Entry = TypeVar("Entry")

_KNOWN = frozenset({*catalogue.PACKAGES, *catalogue.SERIES_PACKAGES})
_STACK = frozenset({*_KNOWN, *ALWAYS_NEED_GYM, *LEFT_GYM, *TIED_TO_TORCH})
_TORCH_STACK = frozenset({*catalogue.PACKAGES, "torch", *BRING_TORCHRL, *TIED_TO_TORCH})


def read_subprojects(root: Path, starts: Sequence[Path], files: Collection[Path]) -> dict[Path, Pins]:
    """The root first, and then the subprojects around the files. A script or notebook with its own pins is one too."""
    found = {root: read_pins(root, starts)}
    folders = {folder for parent in {file.parent for file in files} for folder in (parent, *parent.parents)}
    for folder in sorted(each for each in folders if root in each.parents):
        if is_project(folder) or holds_installed_packages(folder):
            pins = read_pins(folder, [folder])
            has_libraries = not all(is_tool(pin.package) for pin in pins.pins)
            if pins.python or has_libraries or not _STACK.isdisjoint(pins.required):
                found[folder] = _with_inherited(pins, entry_for(found, folder))
    scripts = ((file, read_script_pins(file)) for file in sorted(set(files)))
    return found | {
        file: _of_script(file, own, entry_for(found, file))
        for file, own in scripts
        if own and (file.suffix == ".py" or any(pin.package in _KNOWN for pin in own.pins))
    }


def read_again(
    subprojects: Mapping[Path, Pins], folder: Path, starts: Sequence[Path], changed: Mapping[Path, bytes]
) -> Pins:
    """The pins of one subproject after a run has changed those files."""
    if subprojects[folder].files.isdisjoint(changed):
        return subprojects[folder]
    if folder == next(iter(subprojects)):
        return read_pins(folder, starts, changed)
    around = read_again(subprojects, folder_of(subprojects, folder.parent), starts, changed)
    if folder in subprojects[folder].files:
        return _of_script(folder, read_script_pins(folder, changed.get(folder)) or Pins(), around)
    return _with_inherited(read_pins(folder, [folder], changed), around)


def _of_script(file: Path, own: Pins, around: Pins) -> Pins:
    """A script gets an environment of its own. A notebook installs into the project's."""
    if file.suffix == ".py":
        return own
    named = {pin.package for pin in own.pins}
    pins = (*own.pins, *(pin for pin in around.pins if pin.package not in named))
    return Pins(pins, required=around.required | named, files=own.files | around.files)


def _with_inherited(own: Pins, around: Pins) -> Pins:
    """Few libraries bring TorchRL, so a folder that lists no torch stack and no Python runs on the one around it."""
    pins = [pin for pin in around.pins if pin.package in catalogue.PACKAGES]
    if own.python or own.interpreters or not _TORCH_STACK.isdisjoint(own.required):
        return own
    return replace(own, pins=(*own.pins, *pins), files=own.files | around.files.intersection(pin.file for pin in pins))


def folder_of(subprojects: Mapping[Path, object], file: Path) -> Path:
    """A file outside the root counts as the root's, which is the first."""
    root = next(iter(subprojects))
    return next(filter(subprojects.__contains__, (file, *file.parents)), root) if len(subprojects) > 1 else root


def entry_for(subprojects: Mapping[Path, Entry], file: Path) -> Entry:
    return subprojects[folder_of(subprojects, file)]


def with_python(subprojects: Mapping[Path, Pins], folder: Path) -> Pins:
    """Its own pins, or those of the nearest project around it that says which Python it is for."""
    around = (subprojects[each] for each in (folder, *folder.parents) if each in subprojects)
    return next((pins for pins in around if pins.python or pins.interpreters), subprojects[folder])
