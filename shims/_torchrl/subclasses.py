"""Completes a subclass that old code defines, by the catalogue's `abstract` and `passed` rows."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from functools import partial, wraps
from types import FunctionType
from typing import Any

from rl_migrate.compat.catalogue.subclassing import RULE, NeededMethod, PassedKeyword, needed_methods, passed_keywords
from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._core.source import is_installed
from rl_migrate.shims._torchrl.areas.base import Patch
from rl_migrate.shims._torchrl.site import Site, is_library, library_object

_ADDED = "_rl_migrate_added"
_Row = NeededMethod | PassedKeyword


def patches_of_bases() -> list[Patch]:
    by_base: dict[str, list[_Row]] = {}
    listed: list[_Row] = [*needed_methods(), *passed_keywords()]
    for row in listed:
        by_base.setdefault(row.base, []).append(row)
    return [
        Patch(partial(_watch, rows), rows[0].package, rows[0].package, str(max(row.changed for row in rows)))
        for rows in by_base.values()
    ]


def _watch(rows: list[_Row], patches: Patches) -> None:
    if not (rows := [row for row in rows if is_installed(row.package, str(row.changed))]):
        return
    base = library_object(rows[0].base)
    earlier = vars(base).get("__init_subclass__")

    # This runs before `ABCMeta` lists what is still abstract.
    def __init_subclass__(cls: type, /, **keywords: Any) -> None:
        (earlier.__get__(None, cls) if earlier else super(base, cls).__init_subclass__)(**keywords)
        site = _definer(cls)
        for row in rows:
            if site and site.crosses(row.package, row.changed) != "no":
                _add(cls, base, row, site) if isinstance(row, NeededMethod) else _let_pass(cls, row, site)

    patches.set(base, "__init_subclass__", classmethod(__init_subclass__))


def _definer(cls: type) -> Site | None:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__") != cls.__module__:
        frame = frame.f_back
    code = None if is_library(cls) or frame.f_globals.get("__name__") != cls.__module__ else legacy.legacy_of(frame)
    return Site(frame, code) if code else None


def _add(cls: type, base: type, row: NeededMethod, site: Site) -> None:
    owners = [each for each in cls.__mro__ if row.name in vars(each)]
    real = next(each for each in owners if not hasattr(vars(each)[row.name], _ADDED))
    if real is not owners[0] and not issubclass(base, real):  # A method added to one base must not hide another's.
        setattr(cls, row.name, vars(real)[row.name])
    elif issubclass(base, owners[0]):
        names: dict[str, Any] = {"__name__": __name__}
        exec("\n".join(row.lines), names)
        setattr(names[row.name], _ADDED, True)
        setattr(cls, row.name, names[row.name])
        site.served(RULE, f"A subclass of {base.__name__} must define more methods since {row.package} {row.changed}.")


def _let_pass(cls: type, row: PassedKeyword, site: Site) -> None:
    method = inspect.getattr_static(cls, row.method, None)
    if not isinstance(method, FunctionType) or is_library(method):
        return
    parameters = inspect.signature(method, follow_wrapped=False).parameters.values()
    if not any(each.name == row.keyword or each.kind is each.VAR_KEYWORD for each in parameters):
        setattr(cls, row.method, _without(row.keyword, method))
        site.served(RULE, f"{row.method} must accept {row.keyword}= since {row.package} {row.changed}.")


def _without(keyword: str, method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def passing_on(*arguments: Any, **keywords: Any) -> Any:
        keywords.pop(keyword, None)
        return method(*arguments, **keywords)

    return passing_on
