"""What the rows cannot say about specs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rl_migrate.compat.catalogue import Caution, changes
from rl_migrate.compat.catalogue.layout import PREFIXED
from rl_migrate.shims._torchrl import (
    layout,
    spec_methods,
    specs,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call
from rl_migrate.shims._torchrl.site import library_object
from rl_migrate.shims._torchrl.spec_methods import RULE, is_old, row


def _converting(on: tuple[str, ...], change: Caution, convert: Callable[[Any], Any]) -> Special:
    def step(call: Call) -> None:
        if is_old(call.site, change):
            call.site.served(RULE, change.message)
            call.converted = convert

    return Special(on, change.package, str(change.changed), after=step, method=change.member)


def _warning(on: str, change: Caution, of_floats: bool) -> Special:
    """For a row that concerns only some dtypes."""

    def step(call: Call) -> None:
        dtype = call.given.get("dtype")
        if is_old(call.site, change) and getattr(dtype, "is_floating_point", None) is of_floats:
            call.site.differs(RULE, change.message)

    return Special((on,), change.package, str(change.changed), after=step)


_CATEGORICAL = ("torchrl.data.Categorical",)
SPECIAL: tuple[Special, ...] = (
    Special(("torchrl.data.Composite",), "torchrl", str(PREFIXED.changed), before=layout.spec_keys),
    _converting(_CATEGORICAL, row("to_one_hot", "unconverted"), lambda found: found.long()),
    _converting(
        _CATEGORICAL, row("to_one_hot_spec", "unconverted"), lambda spec: spec.to(library_object("torch.long"))
    ),
    _converting(_CATEGORICAL, row("to_numpy", "unconverted"), lambda found: found.squeeze(-1)),
    _warning("torchrl.data.Bounded", row(None, "integers_drawn"), of_floats=False),
    _warning("torchrl.data.OneHot", row(None, "floats"), of_floats=True),
)
PATCHES: tuple[Patch, ...] = (
    Patch(specs.restore_spec_entries, "torchrl", "torchrl", changes.SPEC_ENTRY.changed),
    Patch(specs.restore_flat_specs, "torchrl", "torchrl", str(PREFIXED.changed)),
    Patch(spec_methods.restore_checks, "torchrl", "torchrl", str(spec_methods.IN_PLACE.changed)),
    Patch(spec_methods.restore_encoding, "torchrl", "torchrl", str(spec_methods.BATCHED.changed)),
    Patch(spec_methods.restore_devices, "torchrl", "torchrl", str(spec_methods.DEVICE.changed)),
    Patch(spec_methods.warn_of_stacks, "torchrl", "torchrl", spec_methods.STACK.changed),
)
