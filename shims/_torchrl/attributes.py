"""Descriptors for attributes that were renamed, or that hold something else today."""

from __future__ import annotations

import inspect
import sys
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import Caution
from rl_migrate.shims._torchrl import calls, layout
from rl_migrate.shims._torchrl.site import Site, assigner, caller

_NOTHING = object()


class Renamed:
    """An old attribute. Other code finds none, or what it has put there itself."""

    def __init__(self, old: str, new: str, is_direct: bool = False) -> None:
        """With `is_direct`, what old code assigns is its own attribute, and not the library's."""
        self._old, self._new, self._is_direct = old, new, is_direct

    def __get__(self, instance: Any, owner: type) -> Any:
        if instance is not None and self._old in getattr(instance, "__dict__", ()):
            return vars(instance)[self._old]
        holder, site = owner if instance is None else instance, caller()
        # As a property does, for code that walks through a class's members. A dataclass would take it for a default.
        if site is None and instance is None and sys._getframe(1).f_globals.get("__name__") != "dataclasses":
            return self
        if site is None or not hasattr(holder, self._new):
            raise AttributeError(f"{owner.__name__!r} object has no attribute {self._old!r}")
        site.served("torchrl-attribute", f"{self._old} is now {self._new}.")
        value = getattr(holder, self._new)
        return list(map(layout.prefixed, value)) if self._holds_flat_keys(site) else value

    def __set__(self, instance: Any, value: Any) -> None:
        if self._is_direct or (site := assigner()) is None or not hasattr(instance, self._new):
            vars(instance)[self._old] = value
            return
        site.served("torchrl-attribute", f"{self._old} is now {self._new}.")
        setattr(instance, self._new, list(map(layout.unprefixed, value)) if self._holds_flat_keys(site) else value)

    def _holds_flat_keys(self, site: Site) -> bool:
        return self._new in ("in_keys", "out_keys") and site.is_flat


def is_silent_read(row: Caution) -> bool:
    return row.silent and row.use == "read" and not row.new_member


def warning_of_reads(cls: type, path: str, name: str) -> object:
    """Stands for what the class has under that name, or for an attribute that only its instances have."""
    rows = [row for row in catalogue.cautions(path, of_any_rule=True) if is_silent_read(row) and row.member == name]
    held: Any = inspect.getattr_static(cls, name, _NOTHING)
    held = getattr(held, "stands_for", held)
    is_property = inspect.isdatadescriptor(held)

    class Watched(property):  # tensordict takes anything else in a class's `out_keys` for a list of keys.
        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if site := caller():
                for row in (row for row in rows if calls.crosses(row, site.code)):
                    site.differs(row.rule or "torchrl-behaviour", row.message)
            if instance is not None and name in vars(instance) and not is_property:
                return vars(instance)[name]
            if held is _NOTHING:  # A module's `__getattr__` goes on from here.
                raise AttributeError(f"{owner.__name__!r} object has no attribute {name!r}")
            return held.__get__(instance, owner) if hasattr(held, "__get__") else held

        def __set__(self, instance: Any, value: Any) -> None:
            if is_property:
                held.__set__(instance, value)
            else:
                vars(instance)[name] = value

        def __delete__(self, instance: Any) -> None:
            if is_property:
                held.__delete__(instance)
            elif vars(instance).pop(name, _NOTHING) is _NOTHING:
                raise AttributeError(name)

    watched = Watched()
    vars(watched)["stands_for"] = held
    return watched
