"""Custom transforms that were written for an earlier contract.

Today's library calls `_step(data, following)` and `_reset(data, first)`. Such a class gets both, and they call its old
hooks with what those saw in its release.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any

from rl_migrate.compat.catalogue.changes import BASE_RESET, TRANSFORM_RESET
from rl_migrate.compat.catalogue.layout import OUTCOME, PREFIXED
from rl_migrate.shims._core import notices
from rl_migrate.shims._core.legacy import Legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.envs import ADAPTED, old_hook, on_subclassing, place_of
from rl_migrate.shims._torchrl.layout import NEXT
from rl_migrate.shims._torchrl.site import Site, caller, is_library, library_object

_HOOKS = ("reset", "forward", "_step", "_call", "_apply_transform")
_STAY_AT_ROOT = ("action", "reward", "done", "terminated", "truncated")


@dataclass(frozen=True)
class _Era:
    is_flat: bool
    """The hooks saw the whole step, with `next_` keys."""
    is_merged: bool
    """They saw what follows the step, with the action beside it."""
    skips_missing: bool
    place: tuple[str, int]

    def note(self, rule: str, message: str) -> None:
        notices.give(notices.Notice(*self.place, rule, message, True))


def restore_transform_contract(patches: Patches) -> None:
    base = library_object("torchrl.envs.Transform")
    on_subclassing(patches, base, _adopt)
    patches.set(base, "reset", _OldReset())


def restore_flat_transforms(patches: Patches) -> None:
    base = library_object("torchrl.envs.Transform")

    def inherited(name: str) -> Callable[..., Any]:
        original = vars(base)[name]

        @wraps(original)
        def method(self: Any, *arguments: Any, **keywords: Any) -> Any:
            site = caller()
            if not (site and site.is_flat and arguments and arguments[0].get(NEXT, None) is not None):
                return original(self, *arguments, **keywords)
            if name == "forward" and _own(self, "_call"):
                return self._call(arguments[0])
            with _tolerant(self):
                return arguments[0].set(NEXT, original(self, arguments[0].get(NEXT)))

        return method

    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        if (site := caller()) and site.is_flat:
            site.differs(
                "torchrl-next-key", f'Called on a transition, a transform no longer reaches what is under "{NEXT}".'
            )
        return super(base, self).__call__(*arguments, **keywords)

    for name in ("_call", "forward"):
        patches.set(base, name, inherited(name))
    patches.set(base, "__call__", call)


class _OldReset:
    """What `super().reset(data)` finds, and a call on one of the library's transforms."""

    def __get__(self, instance: object, owner: type) -> Any:
        site = caller()
        if site is None and instance is None:
            return self
        if site is None:
            raise AttributeError(f"{owner.__name__!r} object has no attribute 'reset'")
        if instance is not None and is_library(type(instance)):
            return partial(_reset_by_hand, instance, site)
        return lambda *arguments: arguments[-1]


def _reset_by_hand(transform: Any, site: Site, tensordict: Any) -> Any:
    """Today's `_reset` also transforms the observation, so it serves only where that leaves nothing to do."""
    name = type(transform).__name__
    if name in BASE_RESET.names["same"]:
        site.served(BASE_RESET.rule, f"{BASE_RESET.message}.")
        return transform._reset(tensordict, tensordict)
    if name in BASE_RESET.names["lost"]:
        site.differs(BASE_RESET.rule, f"{BASE_RESET.message}, so {name} keeps its frames. Reset the env instead.")
    for part in transform.transforms if name == "Compose" else ():
        is_own = _own(part, "reset")
        tensordict = part.reset(tensordict) if is_own else _reset_by_hand(part, site, tensordict)
    return tensordict


def _adopt(cls: Any) -> None:
    found = next(filter(None, (old_hook(cls, name) for name in _HOOKS)), None)
    if found is None or (crosses := found[1].source("torchrl").crosses(TRANSFORM_RESET.changed)) == "no":
        return
    era, step = _era(found[1], place_of(found[0])), old_hook(cls, "_step")
    if takes_one := step is not None and len(inspect.signature(step[0]).parameters) == 2:
        _add(cls, "_step", _old_step(vars(cls)["_step"], era))
    if found[1].rewritten or "_reset" in vars(cls):
        return
    if crosses == "maybe" and not takes_one and "reset" not in vars(cls):
        message = "Before torchrl 0.2.1 a transform also ran at reset. Give `install` the release, as torchrl=."
        notices.give(notices.Notice(*era.place, "torchrl-transform-reset", message, False))
        return
    if not hasattr(cls._reset, ADAPTED):
        _add(cls, "_reset", _old_reset(cls._reset, era))
    if era.skips_missing and not hasattr(cls._step, ADAPTED) and "_step" not in vars(cls):
        _add(cls, "_step", _default_step(cls._step, era))


def _era(code: Legacy, place: tuple[str, int]) -> _Era:
    flat, merged, skips = (
        code.source("torchrl").before(each) == "yes" for each in (PREFIXED.changed, OUTCOME.changed, "0.1.0")
    )
    return _Era(flat, merged and not flat, skips, place)


def _add(cls: type, name: str, method: Callable[..., Any]) -> None:
    setattr(method, ADAPTED, True)
    setattr(cls, name, method)


def _own(transform: object, name: str) -> bool:
    return not is_library(next(each for each in type(transform).__mro__ if name in vars(each)))


def _old_step(hook: Callable[..., Any], era: _Era) -> Callable[..., Any]:
    @wraps(hook)
    def _step(self: Any, data: Any, following: Any = None) -> Any:
        if following is None:  # From a subclass's old hook.
            return hook(self, data)
        era.note(
            "torchrl-transform-step", "A transform's _step takes the step and what follows it since torchrl 0.2.0."
        )
        return _through(lambda whole: hook(self, whole), data, following, era)

    return _step


def _default_step(today: Callable[..., Any], era: _Era) -> Callable[..., Any]:
    def _step(self: Any, data: Any, following: Any) -> Any:
        hook = self.forward if era.is_flat and _own(self, "forward") else self._call if _own(self, "_call") else None
        with _tolerant(self):
            if hook is None or not (era.is_flat or era.is_merged):
                return today(self, data, following)
            era.note("torchrl-transform-step", "A transform's hooks now see only what follows the step.")
            return _through(hook, data, following, era)

    return _step


def _through(hook: Callable[[Any], Any], data: Any, following: Any, era: _Era) -> Any:
    before = data.exclude(NEXT, *(following.keys() if era.is_merged else ()))
    whole = following.clone(False).update(before) if era.is_merged else before.clone(False).set(NEXT, following)
    result = hook(whole)
    result = whole if result is None else result
    if era.is_merged:
        return result.exclude(*(key for key, value in before.items() if result.get(key, None) is value))
    added = result.exclude(NEXT, *before.keys())
    return result.get(NEXT).update(added)


def _old_reset(today: Callable[..., Any], era: _Era) -> Callable[..., Any]:
    def _reset(self: Any, data: Any, first: Any) -> Any:
        era.note("torchrl-transform-reset", "A transform runs at reset only through _reset since torchrl 0.2.1.")
        if _own(self, "reset"):
            first = _at_reset(self.reset, first, era)
        if today is not library_object("torchrl.envs.Transform")._reset:  # A library transform's subclass.
            return today(self, data, first)
        uses_forward = (era.is_flat or era.is_merged) and _own(self, "forward")
        with _tolerant(self):
            if uses_forward or _own(self, "_call"):
                return _at_reset(self.forward if uses_forward else self._call, first, era)
            return self._call(first)

    return _reset


def _at_reset(hook: Callable[[Any], Any], first: Any, era: _Era) -> Any:
    whole = (
        first.select(*_STAY_AT_ROOT, strict=False).set(NEXT, first.exclude(*_STAY_AT_ROOT)) if era.is_flat else first
    )
    result = hook(whole)
    result = whole if result is None else result
    return result.exclude(NEXT).update(result.get(NEXT)) if era.is_flat else result


@contextmanager
def _tolerant(transform: Any) -> Iterator[None]:
    before = transform.missing_tolerance
    transform.set_missing_tolerance(True)
    try:
        yield
    finally:
        transform.set_missing_tolerance(before)
