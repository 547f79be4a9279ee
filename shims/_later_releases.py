"""Warns of an installed release that is newer than the catalogue, since no shim undoes what it changed."""

from __future__ import annotations

import warnings
from functools import partial
from types import ModuleType

from packaging.version import InvalidVersion, Version

from rl_migrate.compat.catalogue import module_of
from rl_migrate.compat.pins.releases import notes_on_later_installs
from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.notices import MeaningWarning
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._core.source import PACKAGES


def install(patches: Patches) -> None:
    for package in (package for package in PACKAGES if package != "gym"):  # That is the shim itself.
        patches.when_imported(module_of(package), partial(_check, package))


def _check(package: str, module: ModuleType) -> None:
    try:
        release = Version(str(vars(module).get("__version__")))
    except InvalidVersion:
        return
    if legacy.planned:  # `run` has said it before the program started.
        return
    for note in notes_on_later_installs({package: release}):
        warnings.warn_explicit(note, MeaningWarning, module.__file__ or module.__name__, 1, module.__name__)
