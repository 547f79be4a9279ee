"""Exploration modes, which were strings, and the numbers of a schedule, which were vectors."""

from __future__ import annotations

import multiprocessing
import sys
from typing import Any

from rl_migrate.compat.catalogue.changes import change
from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.site import Site, caller, library_object

SCHEDULE = change("torchrl-epsilon")


def as_type(mode: Any) -> Any:
    return library_object("tensordict.nn.InteractionType")(mode.lower()) if type(mode) is str else mode


def set_exploration_mode(mode: str | None = "mode") -> Any:
    return library_object("tensordict.nn.set_interaction_type")(as_type(mode))


def exploration_mode() -> str | None:
    kind = library_object("tensordict.nn.probabilistic.interaction_type")()
    return None if kind is None else "mode" if kind.name == "DETERMINISTIC" else str(kind.value)


def restore_tanh_mode(patches: Patches) -> None:
    """A TanhNormal's mode was what is now its deterministic sample. Today it raises."""
    distribution = library_object("torchrl.modules.TanhNormal")
    today = distribution.mode.fget

    def mode(self: Any) -> Any:
        frame = sys._getframe(1)
        is_for_a_policy = str(frame.f_globals.get("__name__")).startswith("tensordict.nn.")
        found = legacy.nearest_legacy(frame)
        if found and (found[0] is frame or is_for_a_policy) and Site(*found).crosses("torchrl", "0.6.0") != "no":
            Site(*found).served("torchrl-exploration-type", "A TanhNormal's mode is now its deterministic_sample.")
        elif found or not (is_for_a_policy and multiprocessing.parent_process()):  # A collector's worker has no caller.
            return today(self)
        return self.deterministic_sample

    patches.set(distribution, "mode", property(mode))


def restore_schedule_shape(patches: Patches) -> None:
    for name in SCHEDULE.names["classes"]:
        module = library_object(f"torchrl.modules.{name}")
        patches.set(module, "__getattr__", _giving_vectors(module.__getattr__))


def _giving_vectors(today: Any) -> Any:
    def read(self: Any, name: str) -> Any:
        value = today(self, name)
        site = caller() if name in SCHEDULE.names["members"] and getattr(value, "ndim", None) == 0 else None
        is_old = site and site.silently_crosses(SCHEDULE.package, SCHEDULE.changed) == "yes"
        return value.view(1) if is_old else value  # A view, so that writing to it still counts.

    return read
