"""Whose code is legacy, and which releases it was written for."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any

from rl_migrate.compat import catalogue
from rl_migrate.compat.pins.folders import INSTALL_FOLDERS, root_around
from rl_migrate.shims._core import pins
from rl_migrate.shims._core.evidence import evidence_in
from rl_migrate.shims._core.source import Source

if TYPE_CHECKING:
    from rl_migrate.compat.catalogue.changes import Change

# Also when they lie inside the project, as a checkout or a vendored copy.
_NEVER_LEGACY = frozenset({"gymnasium", "numpy", "rl_migrate", "tensordict", "torch", "torchrl"})
_STANDARD_LIBRARY = Path(os.path.realpath(os.__file__)).parent
# These look up or call what their own caller names.
_AGENTS = ("importlib", "_frozen_importlib", "pickle", "pkgutil", "pydoc", "torch.serialization", "unittest.mock")
_CONFIGURED_AGENTS = ("hydra",)
_WATCHER = "rl_migrate.shims._core.patches"


@dataclass(frozen=True)
class Scope:
    """What one call of `install` covers."""

    root: Path | None
    packages: tuple[str, ...] = ()
    releases: Mapping[str, str] = field(default_factory=dict)
    origin: str | None = None
    """The file that asked."""
    steps_as_gym: bool = True
    """False where `run` has rewritten the steps and resets, as it does in code that does not use gym."""

    def package_of(self, module: str) -> str | None:
        return next((each for each in self.packages if f"{module}.".startswith(f"{each}.")), None)

    def covers(self, module: str, file: str | None) -> bool:
        if self.package_of(module):
            return True
        if self.root is None or module.partition(".")[0] in _NEVER_LEGACY:
            return False
        if file is None or file == "<stdin>":  # A notebook, a prompt or `python -c`.
            return module in ("__main__", "__mp_main__")
        return file == self.origin or _lies_in(self.root, _folder_of(file))


class Legacy:
    """One module of legacy code."""

    def __init__(self, module: str, file: str | None, covering: list[Scope], *, rewritten: bool = False) -> None:
        self.module, self.file, self._scopes = module, file, covering
        self.rewritten = rewritten
        """`run` has applied the codemods to it. Shims must then serve only forms that today's libraries refuse."""
        self._sources: dict[str, Source] = {}

    def source(self, package: str) -> Source:
        if package not in self._sources:
            source = self._own_source(package)
            if package in catalogue.PACKAGES:
                source = source.beside(self._own_source(next(each for each in catalogue.PACKAGES if each != package)))
            self._sources[package] = source
        return self._sources[package]

    def had(self, row: Change | catalogue.Caution) -> bool:
        """Whether it was surely written for the old behaviour, and the installed release has the new."""
        source = self.source(row.package)
        return source.crosses(row.changed) == "yes" and source.before(row.since or "0") == "no"

    def as_written(self) -> Legacy:
        return Legacy(self.module, self.file, self._scopes) if self.rewritten else self

    def _own_source(self, package: str) -> Source:
        source = declared_source(package, self._scopes, self.module)
        if package in catalogue.PACKAGES and len(source.releases) > 1:
            origins = [each.origin for each in self._scopes if not each.package_of(self.module)]
            for file in filter(None, [self.file, *origins]):
                source = evidence_in(file).narrow(source)
        return source


scopes: list[Scope] = []
"""Those in force, the newest first."""
WrittenKeys = Mapping[int, frozenset[object]]
"""For each line of a statement that the codemods changed, the keys that they wrote into it."""
ANY_KEY = ...
"""Among those, a key that is computed."""
rewritten_lines: dict[str, WrittenKeys] = {}
"""By real path, for the files that `run` has loaded through the codemods."""
planned: set[str] = set()
"""The real paths of all files that `run` will load so."""
_known: dict[tuple[Any, Any], Legacy | None] = {}


def declared_source(package: str, covering: list[Scope], module: str = "") -> Source:
    """From what was stated; else from the metadata of the package that `module` is in, and the project's pins."""
    for scope in covering:
        if package in scope.releases:
            return Source.parse(package, scope.releases[package])
    found = [pins.installed_source(package, name) for scope in covering if (name := scope.package_of(module))]
    found += [pins.project_source(package, scope.root, scope.origin) for scope in covering if scope.root]
    source = Source.unknown(package)
    for pinned in found:
        fits = pinned.exact and not source.exact and set(pinned.releases) <= set(source.releases)
        source = pinned if fits else source.narrowed(pinned.releases.__contains__)
    return source


def legacy_of(frame: FrameType) -> Legacy | None:
    """The code that a frame runs, if it is legacy. This is cheap enough for a hot path."""
    names = frame.f_globals
    try:
        return _known[names.get("__name__"), names.get("__file__")]
    except KeyError:
        return legacy_module(names)


def legacy_module(names: Mapping[str, Any]) -> Legacy | None:
    """By a module's globals."""
    key = names.get("__name__"), names.get("__file__")
    if key not in _known:
        module, file = str(key[0]), None if key[1] is None else str(key[1])
        covering = [scope for scope in scopes if scope.covers(module, file)]
        rewritten = bool(covering and file and os.path.realpath(file) in rewritten_lines)
        _known[key] = Legacy(module, file, covering, rewritten=rewritten) if covering else None
    return _known[key]


def asker(frame: FrameType) -> tuple[FrameType, Legacy | None]:
    """As `legacy_of`, but looks through importlib, pickle and Hydra to whoever is using them."""
    configured = False
    while frame.f_back is not None and (kind := _agent_kind(frame.f_globals.get("__name__"))):
        frame, configured = frame.f_back, configured or kind == "configured"
    found = legacy_of(frame)
    return frame, found.as_written() if found and configured else found  # No codemod has touched the configuration.


def nearest_legacy(frame: FrameType | None) -> tuple[FrameType, Legacy] | None:
    """The innermost legacy frame of the whole stack."""
    while frame is not None:
        if found := legacy_of(frame):
            return frame, found
        frame = frame.f_back
    return None


def assumed_legacy(frame: FrameType) -> Legacy:
    """For code that asked for a shim by importing it. Without `install`, its own project gives the releases."""
    names = frame.f_globals
    return legacy_of(frame) or _assumed(str(names.get("__name__")), names.get("__file__"))


def scope_of(module: str, file: str | None, packages: tuple[str, ...], releases: Mapping[str, str]) -> Scope:
    """The project around a module. For an installed module that is its own package, not all of site-packages."""
    path = Path(os.path.realpath(file)) if file and file != "<stdin>" else None
    if path and not INSTALL_FOLDERS.isdisjoint(path.parts):
        return Scope(None, (*packages, module.partition(".")[0]), releases, file)
    return Scope(root_around(path.parent if path else Path.cwd()), packages, releases, file)


def is_planned(file: str) -> bool:
    return os.path.realpath(file) in planned


def set_rewritten(file: str, changed: WrittenKeys | None) -> None:
    """Note that a file is being loaded through the codemods; or with None, as it is on disk."""
    if changed is None:
        rewritten_lines.pop(file, None)
    else:
        rewritten_lines[file] = changed
    for key in [key for key, found in list(_known.items()) if found and os.path.realpath(str(key[1])) == file]:
        _known.pop(key, None)


def set_scopes(new: list[Scope]) -> None:
    scopes[:] = new
    _known.clear()
    for cached in (_assumed, _real_folder, _lies_in, evidence_in):
        cached.cache_clear()
    pins.forget()


def _folder_of(file: str) -> str:
    """With links resolved. `install` asks this for each of thousands of loaded modules."""
    if os.path.isabs(file) and not os.path.islink(file):  # noqa: PTH114, PTH117
        return _real_folder(os.path.dirname(file))  # noqa: PTH120
    return str(Path(os.path.realpath(file)).parent)


@cache
def _real_folder(folder: str) -> str:
    return os.path.realpath(folder)


@cache
def _lies_in(root: Path, folder: str) -> bool:
    path = Path(folder)
    if not path.is_relative_to(root) or path.is_relative_to(_STANDARD_LIBRARY):
        return False
    return INSTALL_FOLDERS.isdisjoint(path.relative_to(root).parts)


@cache
def _assumed(module: str, file: str | None) -> Legacy:
    return Legacy(module, file, [scope_of(module, file, (), {})])


@cache
def _agent_kind(module: object) -> str | None:
    dotted = f"{module}."
    if module == _WATCHER:  # It passes an import's search on to the other finders.
        return "plain"
    if dotted.startswith(tuple(f"{each}." for each in _CONFIGURED_AGENTS)):
        return "configured"
    return (
        "plain" if dotted.startswith(tuple(f"{each}." for each in _AGENTS)) or "_frozen_importlib" in dotted else None
    )


def loaded_legacy_modules() -> list[tuple[dict[str, Any], Legacy]]:
    """The globals of the legacy modules that are loaded already."""
    spaces = [
        object.__getattribute__(each, "__dict__") for each in list(sys.modules.values()) if isinstance(each, type(sys))
    ]
    return [(names, found) for names in spaces if (found := legacy_module(names))]
