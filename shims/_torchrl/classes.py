"""Patches a library class, once legacy code has got hold of it, for old arguments and old attributes."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl import calls, history
from rl_migrate.shims._torchrl.areas import SPECIAL
from rl_migrate.shims._torchrl.attributes import Renamed, is_silent_read, warning_of_reads
from rl_migrate.shims._torchrl.bypass import patched
from rl_migrate.shims._torchrl.site import Site, builder, caller, is_compiling, is_library, library_object

# Hooks that the library calls, and what has a patch of its own in data.py.
_LEFT_ALONE = frozenset({"forward", "read_reward", "get", "get_at", "set", "set_", "set_at_", "select"})
_ALSO = frozenset({"keys", *(each.method for each in SPECIAL if each.method)})


class Classes:
    def __init__(self, patches: Patches) -> None:
        self._patches = patches
        self._seen: set[tuple[type, Legacy]] = set()
        self._patched: set[tuple[type, str]] = set()

    def prepare(self, cls: type, code: Legacy) -> None:
        if "_old_path" in vars(cls):  # A stand-in takes care of the arguments, and builds the library's own class.
            self._rename(catalogue.canonical(vars(cls)["_old_path"]) or "")
            return
        if (cls, code) in self._seen or not is_library(cls):
            return
        self._seen.add((cls, code))
        if (path := history.path_of(cls)) is None:
            return
        defaults = {row.method for row, _ in catalogue.method_defaults() if row.method}
        for name in ["__init__", *sorted((catalogue.changed_methods() | defaults | _ALSO) - _LEFT_ALONE)]:
            owner = _owner(cls, name)
            if owner and (owner, name) not in self._patched and _is_needed(path, name, code):
                self._patched.add((owner, name))
                self._patches.set(owner, name, _adapting(owner, name))
        # A metaclass may look at the arguments before the constructor does.
        meta, initialiser = _owner(type(cls), "__call__"), _owner(cls, "__init__")
        if meta and (initialiser, "__init__") in self._patched and (meta, "__call__") not in self._patched:
            self._patched.add((meta, "__call__"))
            self._patches.set(meta, "__call__", _building(vars(meta)["__call__"]))
        self._rename(path, cls)
        for row in catalogue.cautions(path, of_any_rule=True):
            if (
                row.member
                and is_silent_read(row)
                and (cls, row.member) not in self._patched
                and calls.crosses(row, code)
            ):
                self._patched.add((cls, row.member))
                self._patches.set(cls, row.member, warning_of_reads(cls, path, row.member))

    def _rename(self, path: str, cls: type | None = None) -> None:
        for row in catalogue.cautions(path):
            if row.member and row.new_member:
                cls = cls or library_object(path)
                if not any(row.member in vars(each) for each in cls.__mro__):
                    self._patches.set(cls, row.member, Renamed(row.member, row.new_member, row.direct))


def _is_needed(path: str, name: str, code: Legacy) -> bool:
    if name != "__init__":
        return calls.is_affected(path, name, code)
    subclassing = [row for row in catalogue.cautions(path) if row.use in ("subclass", "override")]
    return calls.is_affected(path, None, code) or any(
        code.source(row.package).crosses(row.changed) != "no" for row in subclassing
    )


def _owner(cls: type, name: str) -> type | None:
    owner = next((each for each in cls.__mro__ if name in vars(each)), None)
    return owner if owner and is_library(owner) and isinstance(vars(owner)[name], FunctionType) else None


def _adapting(owner: type, name: str) -> Callable[..., Any]:
    original, method = vars(owner)[name], None if name == "__init__" else name

    def passing_on(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        site = caller() if method else None if is_compiling() else builder(sys._getframe(1))
        if site is None or (path := _path_for(type(self), owner, name)) is None:
            return original(self, *arguments, **keywords)
        if not method:
            _warn_subclass(type(self), path, site)
        call = calls.adapted(path, method, arguments, keywords, site)
        result = original(self, *call.arguments, **call.keywords)
        if method:
            return call.finished(result)
        call.finished(self)
        return None

    return patched(original, passing_on) if method else wraps(original)(passing_on)


def _building(original: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(original)
    def building(cls: type, /, *arguments: Any, **keywords: Any) -> Any:
        site = None if is_compiling() else builder(sys._getframe(1))
        owner = _owner(cls, "__init__") if site else None
        if site is None or owner is None or (path := _path_for(cls, owner, "__init__")) is None:
            return original(cls, *arguments, **keywords)
        _warn_subclass(cls, path, site)
        call = calls.adapted(path, None, arguments, keywords, site)
        return call.finished(original(cls, *call.arguments, **call.keywords))

    return building


def _path_for(cls: type, owner: type, name: str) -> str | None:
    """The nearest library class that has this very method."""
    heirs = (each for each in cls.__mro__ if is_library(each) and _owner(each, name) is owner)
    return next(filter(None, map(history.path_of, heirs)), None)


def _warn_subclass(cls: type, path: str, site: Site) -> None:
    own = {
        name
        for each in cls.__mro__
        if issubclass(each, _library_base(cls)) and not is_library(each)
        for name in vars(each)
    }
    for row in catalogue.cautions(path) if own else ():
        is_hit = row.use == "subclass" or (row.use == "override" and row.member in own)
        if is_hit and site.crosses(row.package, row.changed) != "no":
            site.differs("torchrl-behaviour", row.message)


def _library_base(cls: type) -> type:
    return next(filter(is_library, cls.__mro__))
