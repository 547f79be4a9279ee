"""Exploration modes, which were strings."""

from __future__ import annotations

import multiprocessing
import sys
from typing import Any

from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.site import Site, library_object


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
