"""Patches of the methods of specs, which restore an old result or warn where this very call gives another."""

from __future__ import annotations

import sys
from functools import wraps
from typing import Any

from rl_migrate.compat.catalogue import Caution
from rl_migrate.compat.catalogue.behaviour import cautions_of_rule
from rl_migrate.compat.catalogue.changes import change
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.bypass import LIBRARY, Method
from rl_migrate.shims._torchrl.data import wrap
from rl_migrate.shims._torchrl.site import Site, caller, driver, is_compiling, library_object

RULE = "torchrl-spec-method"
STACK = change(RULE, "stack")
_SPEC, _COMPOSITE = "torchrl.data.TensorSpec", "torchrl.data.Composite"


def row(member: str | None, matters_if: str | None = None) -> Caution:
    return next(each for each in cautions_of_rule(RULE) if (each.member, each.matters_if) == (member, matters_if))


DTYPE, IN_PLACE, SCORES = row("is_in", "foreign_value"), row("project", "result_dropped"), row("project")
_SCALAR, _CAST = row("encode"), row("project", "foreign_value")
COPIED, BATCHED, DEVICE = row("encode", "kept_array"), row("encode", "batched_composite"), row("device")


def is_old(site: Site, caution: Caution) -> bool:
    return site.silently_crosses(caution.package, caution.changed) == "yes"


def _is(spec: object, *names: str) -> bool:
    return isinstance(spec, tuple(library_object(f"torchrl.data.{name}") for name in names))


def _has_other_dtype(spec: Any, value: Any) -> bool:
    if _is(spec, "Composite"):
        return any(_has_other_dtype(entry, value.get(key, None)) for key, entry in spec.items() if entry is not None)
    return bool(getattr(value, "dtype", spec.dtype) != spec.dtype)


def restore_checks(patches: Patches) -> None:
    def checking(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            site, value = caller(), next(iter((*arguments, *keywords.values())), None)
            strict = _CAST if original.__name__ == "project" else DTYPE
            is_checked = strict is DTYPE or _is(self, "Unbounded", "OneHot")
            if site and is_checked and is_old(site, strict) and _has_other_dtype(self, value):
                site.differs(RULE, strict.message)
            result = original(self, *arguments, **keywords)
            if site is None or original.__name__ != "project" or result is value:
                return result
            if is_old(site, SCORES) and _is(self, "OneHot"):
                site.differs(RULE, SCORES.message)
            if is_old(site, IN_PLACE) and _is(self, "Bounded") and not result.requires_grad:
                return value.copy_(result)  # type: ignore[union-attr]
            return result

        return passing_on

    wrap(patches, _SPEC, "is_in assert_is_in project", checking)


def restore_encoding(patches: Patches) -> None:
    """Each new spec takes this method for its `encode`."""

    def encoding(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            result, site = original(self, *arguments, **keywords), caller()
            if site and is_old(site, BATCHED) and _is(self, "Composite") and self.shape:
                site.differs(RULE, BATCHED.message)
            if site and is_old(site, _SCALAR) and self.shape == (1,):
                site.differs(RULE, _SCALAR.message)
            is_given = any(result is each for each in arguments)
            return result.clone() if site and is_old(site, COPIED) and not is_given else result

        return passing_on

    wrap(patches, _SPEC, "_encode_eager", encoding)


def restore_devices(patches: Patches) -> None:
    cls = library_object(_COMPOSITE)
    today = cls.device

    def device(self: Any) -> Any:
        found = self._device
        if found is not None or is_compiling() or LIBRARY in sys._getframe(1).f_globals:
            return found
        if (site := caller()) and is_old(site, DEVICE):
            site.served(RULE, DEVICE.message)
            return next((each.device for each in self.values(True, True) if each is not None), None)
        return None

    patches.set(cls, "device", today.getter(device))


def warn_of_stacks(patches: Patches) -> None:
    cls = library_object("torchrl.data.tensor_specs._LazyStackedMixin")
    today = cls.__init__

    @wraps(today)
    def __init__(self: Any, *specs: Any, **keywords: Any) -> None:
        site = None if is_compiling() else driver(sys._getframe(1))
        if site and site.crosses(STACK.package, STACK.changed) == "yes":
            site.differs(RULE, STACK.message)
        today(self, *specs, **keywords)

    patches.set(cls, "__init__", __init__)
