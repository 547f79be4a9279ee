"""Today's spec from the attributes of a pickled one. Constructors have changed less than attributes."""

from __future__ import annotations

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torchrl import data  # type: ignore[import-untyped]

from rl_migrate.compat import catalogue
from rl_migrate.compat.stored.devices import is_absent
from rl_migrate.compat.stored.reading import Reading

State = dict[str, Any]
_MODULE = "torchrl.data.tensor_specs"


def builder(path: str) -> Callable[[State, Reading], Any] | None:
    module, _, name = path.rpartition(".")
    if module != _MODULE:
        return None
    if name.endswith("Box") or name == "BoxList":
        return lambda state, _: SimpleNamespace(**_public(state))
    today = _name_today(name)
    build = _BUILDERS.get(today)
    if build is None:
        return None

    def rebuilt(state: State, reading: Reading) -> Any:
        if today != name:
            reading.changed("rebuilt specs")
        if today == "Composite":
            reading.written(**{"since" if "_shape" in state else "until": "0.0.4"})
        return build(SimpleNamespace(**_public(state)))

    return rebuilt


def class_named(name: str) -> type | None:
    today = _name_today(name)
    return getattr(data, today, None) if today in _BUILDERS else None


def _name_today(name: str) -> str:
    change = catalogue.name_change(f"{_MODULE}.{name}")
    return change.successors[-1].path.rpartition(".")[2] if change and change.successors else name


def _public(state: State) -> State:
    """Attributes went behind properties over the years, and gained an underscore."""
    return {name.lstrip("_"): value for name, value in state.items()}


def _device(old: SimpleNamespace) -> torch.device | None:
    device = getattr(old, "device", None)
    return torch.device("cpu") if device is not None and is_absent(device) else device


def _common(old: SimpleNamespace) -> State:
    masks = {"mask": old.mask} if getattr(old, "mask", None) is not None else {}
    return {"shape": torch.Size(old.shape), "device": _device(old), "dtype": old.dtype, **masks}


def _bounded(old: SimpleNamespace) -> Any:
    box = vars(old.space)
    low, high = (box["low"], box["high"]) if "low" in box else (box["minimum"], box["maximum"])
    if -1 not in old.shape:
        low, high = low.expand(old.shape).clone(), high.expand(old.shape).clone()
    return data.Bounded(low, high, domain=old.domain, **_common(old))


def _one_hot(old: SimpleNamespace) -> Any:
    spec = data.OneHot(old.space.n, use_register=old.use_register, **_common(old))
    if old.use_register:
        spec.space.register.update(getattr(old.space, "register", {}))
    return spec


def _sizes(old: SimpleNamespace) -> Any:
    return old.nvec if hasattr(old, "nvec") else [box.n for box in old.space.boxes]


def _composite(old: SimpleNamespace) -> Any:
    extras = {name: getattr(old, name) for name in ("data_cls", "step_mdp_static") if getattr(old, name, None)}
    if any(getattr(old, "td_dim_names", None) or ()):
        extras["names"] = old.td_dim_names
    return data.Composite(dict(old.specs), shape=getattr(old, "shape", ()), device=_device(old), **extras)


def _non_tensor(old: SimpleNamespace) -> Any:
    extras = {name: getattr(old, name) for name in ("example_data", "feature_dims") if hasattr(old, name)}
    return data.NonTensor(**_common(old), **extras)


_BUILDERS: dict[str, Callable[[SimpleNamespace], Any]] = {
    **dict.fromkeys(("Bounded", "BoundedContinuous", "BoundedDiscrete"), _bounded),
    **dict.fromkeys(
        ("Unbounded", "UnboundedContinuous", "UnboundedDiscrete"), lambda old: data.Unbounded(**_common(old))
    ),
    "Binary": lambda old: data.Binary(**_common(old)),
    "Categorical": lambda old: data.Categorical(old.space.n, **_common(old)),
    "OneHot": _one_hot,
    "MultiOneHot": lambda old: data.MultiOneHot(_sizes(old), use_register=old.use_register, **_common(old)),
    "MultiCategorical": lambda old: data.MultiCategorical(
        _sizes(old), remove_singleton=getattr(old, "remove_singleton", True), **_common(old)
    ),
    "Composite": _composite,
    "Stacked": lambda old: data.Stacked(*old.specs, dim=old.dim),
    "StackedComposite": lambda old: data.StackedComposite(*old.specs, dim=old.dim),
    "NonTensor": _non_tensor,
    "Choice": lambda old: data.Choice(old.choices),
}
