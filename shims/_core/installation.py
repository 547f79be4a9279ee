"""Switches the shims on and off."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Iterable

from rl_migrate.compat.catalogue import module_of
from rl_migrate.shims._core import legacy, notices
from rl_migrate.shims._core.legacy import Scope
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._core.source import Source
from rl_migrate.shims._core.workers import reach_workers

# Each has `install(patches)`, which imports no library, and may have `refresh()` for when the scopes have changed.
SHIMS: tuple[str, ...] = (
    "rl_migrate.shims._gym",
    "rl_migrate.shims._later_releases",
    "rl_migrate.shims._numeric",
    "rl_migrate.shims._sb3",
    "rl_migrate.shims._torchrl",
    "rl_migrate.shims._unserved",
)

_patches = Patches()


class Installation:
    """What `install` returns. Leaving it as a context manager takes back that one call."""

    __module__ = "rl_migrate.shims"

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def __enter__(self) -> Installation:
        return self

    def __exit__(self, *error: object) -> None:
        others = [each for each in legacy.scopes if each is not self._scope]
        if others:
            legacy.set_scopes(others)
            _refresh()
        else:
            uninstall()


def install(
    *,
    gym: str | None = None,
    torchrl: str | None = None,
    tensordict: str | None = None,
    torch: str | None = None,
    numpy: str | None = None,
    stable_baselines3: str | None = None,
    packages: str | Iterable[str] = (),
) -> Installation:
    """Give the old APIs to the calling project, and to the named packages. Other code sees today's libraries.

    Each release is the one that the code was written for, such as "0.21", or a range such as "<0.22". One that is left
    out is read from the project's pins and the packages' metadata.
    """
    given = {"gym": gym, "torchrl": torchrl, "tensordict": tensordict, "torch": torch, "numpy": numpy}
    given["stable-baselines3"] = stable_baselines3
    releases = {package: release for package, release in given.items() if release is not None}
    for package, release in releases.items():
        if not isinstance(release, str):  # As a float, 0.10 is 0.1.
            raise TypeError(f"{module_of(package)}= takes a string such as '0.10', not {release!r}")
        Source.parse(package, release)
    names = sys._getframe(1).f_globals
    return activate(
        legacy.scope_of(str(names.get("__name__")), names.get("__file__"), import_names(packages), releases)
    )


def uninstall() -> None:
    """Take back every `install`. What legacy code has already imported or built stays as it is."""
    _patches.undo()
    legacy.set_scopes([])
    notices.forget()


def import_names(packages: str | Iterable[str]) -> tuple[str, ...]:
    names = (packages,) if isinstance(packages, str) else tuple(packages)
    for name in names:
        if not isinstance(name, str) or not all(part.isidentifier() for part in name.replace("-", "_").split(".")):
            raise ValueError(f"a package is named as it is imported, such as 'gym_minigrid', not {name!r}")
    return tuple(name.replace("-", "_") for name in names)


def activate(scope: Scope) -> Installation:
    is_first = not legacy.scopes
    legacy.set_scopes([scope, *legacy.scopes])
    if is_first:
        try:
            reach_workers(_patches, activate)
            for name in SHIMS:
                importlib.import_module(name).install(_patches)
        except BaseException:
            uninstall()
            raise
    _refresh()
    return Installation(scope)


def _refresh() -> None:
    for name in SHIMS:
        if refresh := getattr(sys.modules[name], "refresh", None):
            refresh()
