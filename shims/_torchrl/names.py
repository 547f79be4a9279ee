"""What an old path gives."""

from __future__ import annotations

import dis
import importlib
import linecache
import re
import sys
import types
from collections.abc import Callable
from functools import cache, update_wrapper
from typing import Any

from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import NameChange, facts, lineage
from rl_migrate.compat.catalogue.release_list import package_of
from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.source import is_installed
from rl_migrate.shims._torchrl import calls, history, removed
from rl_migrate.shims._torchrl.site import Site, builder, is_compiling, is_library, library_object

_OWN = "rl_migrate.shims._torchrl"
_STAR_IMPORT = ("IMPORT_STAR", "CALL_INTRINSIC_1")  # Before and from Python 3.12.
# Where the catalogue has no successor, or one that cannot take the old thing's place: what can, and the rule.
_REPLACED = {
    "torchrl.modules.AdditiveGaussianWrapper": (f"{_OWN}.wrappers.AdditiveGaussianWrapper", "exploration-module"),
    "torchrl.modules.EGreedyWrapper": (f"{_OWN}.wrappers.EGreedyWrapper", "exploration-module"),
    "torchrl.modules.OrnsteinUhlenbeckProcessWrapper": (
        f"{_OWN}.wrappers.OrnsteinUhlenbeckProcessWrapper",
        "exploration-module",
    ),
    "torchrl.modules.NormalParamWrapper": (f"{_OWN}.wrappers.NormalParamWrapper", "normal-params"),
    "tensordict.nn.distributions.continuous.NormalParamWrapper": (
        f"{_OWN}.wrappers.NormalParamWrapper",
        "normal-params",
    ),
    "torchrl.modules.TensorDictModule": ("torchrl.modules.SafeModule", "safe-module"),
    "torchrl.modules.TensorDictSequential": ("torchrl.modules.SafeSequential", "safe-module"),
    "torchrl.envs.exploration_mode": (f"{_OWN}.exploration.exploration_mode", "exploration-type"),
    "torchrl.envs.set_exploration_mode": (f"{_OWN}.exploration.set_exploration_mode", "exploration-type"),
    "tensordict.nn.probabilistic.interaction_mode": (f"{_OWN}.exploration.exploration_mode", "exploration-type"),
    "tensordict.nn.set_interaction_mode": (f"{_OWN}.exploration.set_exploration_mode", "exploration-type"),
    "torchrl.data.tensordict.tensordict.stack": ("tensordict.lazy_stack", "name"),
}


def old_attribute(module: types.ModuleType, name: str, site: Site, *, plain: bool = False) -> Any:
    """With `plain`, classes are not patched, so one whose arguments changed is given as a stand-in."""
    path = f"{module.__name__}.{name}"
    change = _change(path)
    if change is None and (spec := _aliased_spec(path)):
        value = library_object(spec)
    elif change is None or change.is_module:
        value = _present(module, name, change, site)
    elif not change.still_imports and name in vars(module) and not isinstance(vars(module)[name], types.ModuleType):
        value = vars(module)[name]
    else:
        value = _successor(change, site)
    return _taking_old_arguments(path, value, site.code, plain)


def star_names(module: types.ModuleType, code: Legacy) -> list[str]:
    """What `import *` gave: today's names, and the old ones that can be served."""
    own = vars(module).get("__all__") or [name for name in vars(module) if not name.startswith("_")]
    release = code.source(module.__name__.partition(".")[0]).releases
    gone = [
        change.old.rpartition(".")[2]
        for change in catalogue.name_changes()
        if change.old.rpartition(".")[0] == module.__name__ and not change.is_module and _change(change.old)
        if (life := catalogue.lifetime(change.old)) and any(each in life for each in release)
        if _replacement(change.old) or (change.successor_at(history.installed(change.package)) and not change.advice)
    ]
    return list(dict.fromkeys([*own, *(name for name in gone if not name.startswith("_"))]))


@cache
def _change(path: str) -> NameChange | None:
    change = catalogue.name_change(path) if path.rpartition(".")[2] in catalogue.changed_names() else None
    return change if change and is_installed(change.package, str(change.dropped)) else None


@cache
def _aliased_spec(path: str) -> str | None:
    """From 0.6 to 0.10 a spec's old name is a subclass of the new, which TorchRL's look-ups by type do not know."""
    change = catalogue.name_change(path) if path.startswith("torchrl.data.") and path.endswith("TensorSpec") else None
    successor = change.successor_at(history.installed("torchrl")) if change else None
    return successor.path if successor else None


def _present(module: types.ModuleType, name: str, change: NameChange | None, site: Site) -> Any:
    try:
        return types.ModuleType.__getattribute__(module, name)
    except AttributeError:
        path = f"{module.__name__}.{name}"
        if change or (module.__spec__ and module.__spec__.origin is None and facts.module_spans(path)):
            return importlib.import_module(path)
        lifetime = catalogue.lifetime(path)
        if lifetime is None or lifetime.until is None or history.installed(package_of(path)) < lifetime.until:
            raise
    advice = "It was no public name; import it from where it is defined, or copy it from the old release."
    return _absent(f"{path} went in {package_of(path)} {lifetime.until}. {advice}", site)


def _successor(change: NameChange, site: Site) -> Any:
    went = f"{change.old} went in {change.package} {change.dropped}"
    if replacement := _replacement(change.old):
        if _is_used(change, site):
            site.served(f"torchrl-{replacement[1]}", f"{went}.")
        return library_object(replacement[0])
    for each in reversed(change.successors):
        package = each.path.partition(".")[0]
        if package not in catalogue.PACKAGES or history.installed(package) in each.lifetime:
            try:
                value = library_object(each.path)
            except ImportError as error:
                return _absent(f"{went}. It is now {each.path}, which does not import: {error}", site)
            if _is_used(change, site):
                site.served("torchrl-name", f"{went}; it is now {each.path}.")
            return value
    return _absent(f"{went}. {change.advice or 'The installed release has no successor.'}", site)


def _is_used(change: NameChange, site: Site) -> bool:
    """`import *` fetches every old name. A package's `__init__` may do so for its other modules."""
    file = site.frame.f_code.co_filename
    if (
        _instruction(site) not in _STAR_IMPORT
        or file.endswith("__init__.py")
        or not (lines := linecache.getlines(file))
    ):
        return True
    return re.search(rf"\b{change.old.rpartition('.')[2]}\b", "".join(lines)) is not None


def _instruction(site: Site) -> str:
    return dis.opname[site.frame.f_code.co_code[site.frame.f_lasti]]


def _absent(message: str, site: Site) -> removed.Removed:
    """`from ... import` would throw an AttributeError's text away, and `hasattr` expects nothing else."""
    if not _instruction(site).startswith("IMPORT_"):
        raise AttributeError(message)
    if removed.is_tested(site.frame):
        raise ImportError(message)
    site.served("torchrl-removed", f"{message} The import passes, and any use of the name raises.")
    return removed.Removed(message)


def _replacement(path: str) -> tuple[str, str] | None:
    return _replacements().get(lineage.thing_at(path))


@cache
def _replacements() -> dict[str | None, tuple[str, str]]:
    return {lineage.thing_at(path) or path: each for path, each in _REPLACED.items()}


def _taking_old_arguments(path: str, value: Any, code: Legacy, plain: bool) -> Any:
    if not isinstance(value, type | types.FunctionType) or not is_library(value) or _replacement(path):
        return value
    is_affected = calls.is_affected(path, None, code) or (plain and bool(history.keyword_rows(path, None)))
    if isinstance(value, types.FunctionType):
        return _old_function(path, value) if is_affected else value
    if isinstance(value, type) and (history.needs_own_class(path) or (plain and is_affected)):
        return _stand_in(path, value)
    return value


class _OldFunction:
    def __init__(self, path: str, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._path, self._function = path, function

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if is_compiling():
            return self._function(*arguments, **keywords)
        call = calls.adapted(self._path, None, arguments, keywords, _site_of(sys._getframe(1)))
        return call.finished(self._function(*call.arguments, **call.keywords))

    def __reduce__(self) -> tuple[Any, ...]:
        return _old_function, (self._path, self._function)


_old_function = cache(_OldFunction)


@cache
def _stand_in(path: str, real: type) -> type:
    """Builds, and is taken for, the real class. A class derived from it is derived from the real one."""

    class StandIn(type(real)):  # type: ignore[misc]
        def __new__(cls, name: str, bases: tuple[type, ...], names: dict[str, Any], **keywords: Any) -> Any:
            if bases == (real,) and names.get("_old_path") == path:
                return super().__new__(cls, name, bases, names, **keywords)
            bases = tuple(_initialising(path, real) if isinstance(each, StandIn) else each for each in bases)
            return type(real)(name, bases, names, **keywords)

        def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
            call = calls.adapted(path, None, arguments, keywords, _site_of(sys._getframe(1)))
            return call.finished(real(*call.arguments, **call.keywords))

        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, real)

        def __subclasscheck__(cls, subclass: type) -> bool:
            # An abstract class asks each of its subclasses in turn, this one too.
            return real in getattr(subclass, "__mro__", ())

    made: type = StandIn(path.rpartition(".")[2], (real,), {"_old_path": path, "__module__": path.rpartition(".")[0]})
    return made


@cache
def _initialising(path: str, real: type) -> type:
    def __init__(self: Any, *arguments: Any, **keywords: Any) -> None:
        call = calls.adapted(path, None, arguments, keywords, _site_of(sys._getframe(1)))
        super(made, self).__init__(*call.arguments, **call.keywords)
        call.finished(self)

    made: Any = type(real)(path.rpartition(".")[2], (real,), {"__init__": __init__, "__module__": __name__})
    return made  # type: ignore[no-any-return]


def _site_of(frame: types.FrameType) -> Site:
    """Whoever calls an old spelling means the old arguments: a library may call it on the program's behalf."""
    found = legacy.nearest_legacy(frame)
    return builder(frame) or (Site(*found) if found else Site(frame, legacy.assumed_legacy(frame)))
