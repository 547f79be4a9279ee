"""What the rows cannot say about transforms."""

from __future__ import annotations

from typing import Any

from rl_migrate.compat.catalogue import changes
from rl_migrate.compat.catalogue.changes import (
    COPIED_KEYS,
    INVERSE_KEYS,
    NEEDLESS_CAST,
)
from rl_migrate.compat.catalogue.layout import PREFIXED
from rl_migrate.shims._torchrl import (
    layout,
    leniency,
    transform_notices,
    transforms,
)
from rl_migrate.shims._torchrl.areas.base import Patch, Special
from rl_migrate.shims._torchrl.call import Call

_PADDING = changes.change("torchrl-transform-use", "padding")


def _frame_order(call: Call) -> None:
    if call.site.silently_crosses("torchrl", "0.0.4") == "yes":
        call.site.differs("torchrl-keyword", "CatFrames now puts the newest frame last, where it came first.")


def _copied_keys(call: Call) -> None:
    def copy(built: Any) -> None:
        for source, target in (("in_keys", "out_keys"), ("in_keys_inv", "out_keys_inv")):
            if getattr(built, source) and not getattr(built, target):
                message = f"{target} was a copy of {source} before torchrl {COPIED_KEYS.changed}."
                call.site.served(COPIED_KEYS.rule, message)
                setattr(built, target, list(getattr(built, source)))

    if call.name in ("Transform", "ObservationTransform"):
        call.afterwards.append(copy)


def _inverse_keys(call: Call) -> None:
    given, is_spared = call.given, call.name in INVERSE_KEYS.names["spared"]
    if given.get("out_keys_inv") not in (None, given.get("in_keys_inv")) and not is_spared:
        call.site.differs(INVERSE_KEYS.rule, INVERSE_KEYS.message)


def _padding(call: Call) -> None:
    if call.given.get("padding") in _PADDING.names["old"]:
        call.site.served(_PADDING.rule, _PADDING.message)
        call.set("padding", *_PADDING.names["new"])
        call.set("padding_value", 0)


_TRANSFORM, _FLAT = ("torchrl.envs.Transform",), str(PREFIXED.changed)
SPECIAL: tuple[Special, ...] = (
    Special(("torchrl.envs.CatFrames",), "torchrl", "0.0.4", after=_frame_order),
    Special(("torchrl.envs.DoubleToFloat",), "torchrl", NEEDLESS_CAST.changed, after=leniency.mark_place),
    Special(("torchrl.envs.CatFrames",), "torchrl", _PADDING.changed, after=_padding),
    Special(("torchrl.envs.TensorDictPrimer",), "torchrl", leniency.PRIMER_SHAPE.changed, after=leniency.mark_place),
    Special(_TRANSFORM, "torchrl", transform_notices.LAST_CHANGE, after=transform_notices.remember),
    Special(_TRANSFORM, "torchrl", COPIED_KEYS.changed, after=_copied_keys),
    Special(_TRANSFORM, "torchrl", INVERSE_KEYS.changed, after=_inverse_keys),
    Special(_TRANSFORM, "torchrl", _FLAT, after=layout.transform_keys),
    Special(_TRANSFORM, "torchrl", _FLAT, after=layout.transform_keys, method="init_stats"),
)
PATCHES: tuple[Patch, ...] = (
    Patch(transforms.restore_transform_contract, "torchrl", "torchrl", changes.TRANSFORM_RESET.changed),
    Patch(transforms.restore_flat_transforms, "torchrl", "torchrl", _FLAT),
    Patch(leniency.restore_needless_casts, "torchrl", "torchrl", changes.NEEDLESS_CAST.changed),
    Patch(leniency.restore_primer_shapes, "torchrl", "torchrl", leniency.PRIMER_SHAPE.changed),
    Patch(transform_notices.watch_transforms, "torchrl", "torchrl", transform_notices.LAST_CHANGE),
)
