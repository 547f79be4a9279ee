"""What a sequence wrote to a second output, and the method that gave a recurrent module in another mode."""

from __future__ import annotations

import sys
from functools import wraps
from importlib import import_module
from typing import Any

from rl_migrate.compat.catalogue.changes import change
from rl_migrate.shims._core import legacy
from rl_migrate.shims._core.patches import Patches
from rl_migrate.shims._torchrl.site import Site, caller, is_compiling, library_object

SEQUENCE_OUTPUT = change("torchrl-sequence-output")


def fill_sequence_output(patches: Patches) -> None:
    """A sequence ran on its input in place, and `tensordict_out` got every entry."""
    sequence, row = library_object("tensordict.nn.TensorDictSequential"), SEQUENCE_OUTPUT
    today = sequence.forward

    @wraps(today)
    def forward(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        site = None if keywords.get("tensordict_out") is None or is_compiling() else _calling_a_module()
        if site is None or site.silently_crosses(row.package, row.changed) != "yes":
            return today(self, *arguments, **keywords)
        site.served(row.rule, row.message)
        return keywords.pop("tensordict_out").update(today(self, *arguments, **keywords), inplace=True)

    patches.set(sequence, "forward", forward)


def _calling_a_module() -> Site | None:
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__") == "torch.nn.modules.module":
        frame = frame.f_back
    return Site(frame, code) if (code := legacy.legacy_of(frame)) else None


def restore_recurrent_mode(patches: Patches) -> None:
    for name in ("LSTMModule", "GRUModule"):
        module = library_object(f"torchrl.modules.{name}")
        patches.set(module, "set_recurrent_mode", _giving_a_second_module(module.set_recurrent_mode))


def _giving_a_second_module(today: Any) -> Any:
    def set_recurrent_mode(self: Any, mode: bool = True) -> Any:
        if (site := caller()) is None:
            return today(self, mode)
        site.served("torchrl-recurrent-mode", "The method set_recurrent_mode is now a context manager.")
        return import_module("rl_migrate.compat.runtime.torchrl_modules").with_recurrent_mode(self, mode)

    return set_recurrent_mode
