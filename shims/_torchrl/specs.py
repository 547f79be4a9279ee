"""Patches of composite specs, for the keys that they had."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rl_migrate.compat.catalogue.changes import SPEC_ENTRY
from rl_migrate.compat.catalogue.layout import PREFIXED, SPEC_ENTRIES
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl import layout
from rl_migrate.shims._torchrl.bypass import Method, unpatched
from rl_migrate.shims._torchrl.data import as_modern_code, wrap
from rl_migrate.shims._torchrl.layout import PREFIX
from rl_migrate.shims._torchrl.site import Site, caller

_COMPOSITE = "torchrl.data.Composite"
_ENTRIES = {key: path for entries in SPEC_ENTRIES.values() for key, path in entries.items()}
_OTHER_INPUTS = "full_state_spec"


def _translate_keys(patches: Patches, todays_key: Callable[[Any, Any, Site, bool], Any], writers: str) -> None:
    """A read first tries the key as it is, since asking who calls would slow every step of a rollout.

    `todays_key` gets the spec, the key, the caller, and whether a read has just failed.
    """

    def reading(original: Method) -> Method:
        today = unpatched(original)

        def passing_on(self: Any, key: Any) -> Any:
            try:
                return today(self, key)
            except KeyError:
                if (site := caller()) is None:
                    raise
            with suppress(KeyError):
                return original(self, key)  # An earlier patch may know the key.
            return original(self, todays_key(self, key, site, True))

        return passing_on

    def writing(original: Method) -> Method:
        def passing_on(self: Any, key: Any, *rest: Any) -> Any:
            site = caller()
            return original(self, todays_key(self, key, site, False) if site else key, *rest)

        return passing_on

    wrap(patches, _COMPOSITE, "__getitem__", reading, bypass=False)
    wrap(patches, _COMPOSITE, writers, writing)


def restore_spec_entries(patches: Patches) -> None:
    def regrouped(spec: Any, key: Any, site: Site, is_absent: bool) -> Any:
        is_old = (site.has_own(key) or is_absent) and site.crosses("torchrl", SPEC_ENTRY.changed) != "no"
        if is_old and (new := _todays_entry(spec, key)):
            site.served(SPEC_ENTRY.rule, f"The spec {key!r} is under {new!r} since torchrl {SPEC_ENTRY.changed}.")
            return new
        return key

    _translate_keys(patches, regrouped, "__setitem__")


def _todays_entry(spec: Any, key: Any) -> tuple[str, ...] | None:
    first, *rest = key if type(key) is tuple and key else (key,)
    if type(first) is not str or first.startswith("full_") or first in (present := spec.keys()):
        return None
    place = _ENTRIES.get(first, ())
    place = place if place and place[0] in present else (_OTHER_INPUTS, first)
    return (*place, *rest) if place[0] in present else None


def restore_flat_specs(patches: Patches) -> None:
    def unprefixed(_: Any, key: Any, site: Site, is_absent: bool) -> Any:
        is_old = site.is_flat or (is_absent and site.crosses("torchrl", PREFIXED.changed) != "no")
        if type(key) is str and key.startswith(PREFIX) and is_old:
            site.served("torchrl-next-key", f"A spec's keys lost their {PREFIX} in torchrl {PREFIXED.changed}.")
            return layout.unprefixed(key)
        return key

    def listing(original: Method) -> Method:
        def passing_on(self: Any, *arguments: Any, **keywords: Any) -> Any:
            found, site = original(self, *arguments, **keywords), caller()
            if site is None or not site.is_flat or "action" in as_modern_code(self, "keys"):
                return found
            site.served(
                "torchrl-next-key", f"An observation spec's keys lost their {PREFIX} in torchrl {PREFIXED.changed}."
            )
            if original.__name__ == "items":
                return [(layout.prefixed(key), spec) for key, spec in found]
            return list(map(layout.prefixed, found))

        return passing_on

    _translate_keys(patches, unprefixed, "__setitem__ __delitem__")
    wrap(patches, _COMPOSITE, "keys items", listing)
