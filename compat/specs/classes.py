"""The spec classes. From TorchRL 0.6 on they are its own; before, calling one builds that release's class."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import torch

from rl_migrate.compat import has_version
from rl_migrate.compat.keys.paths import as_path
from rl_migrate.compat.stand_ins import (
    Arguments,
    by_name,
    for_release,
    load,
    parameters,
    refuse,
    spellings,
    stand_in,
    todays,
)

_DATA = "torchrl.data."
_NEUTRAL = {"remove_singleton": True, "step_mdp_static": False, "batched": False}


def _leaf(name: str, adjust: Callable[[Arguments], None] | None = None, **defaults: Any) -> Callable[..., Arguments]:
    def translate(*args: Any, **kwargs: Any) -> Arguments:
        given = by_name(_DATA + name, args, kwargs)
        arguments = defaults | {key: value for key, value in given.items() if value is not None}
        if "shape" in arguments:
            shape = arguments["shape"]
            arguments["shape"] = torch.Size([shape] if isinstance(shape, int) else shape)
            if -1 in arguments["shape"] and not has_version("torchrl", "0.5"):
                refuse("A spec with a dimension of -1", "0.5.0")
        if adjust:
            adjust(arguments)
        # Today it only says which of two classes the dtype has already chosen.
        domain = arguments.pop("domain", None)
        translated = for_release(_DATA + name, arguments, _NEUTRAL)
        return translated | (
            {"domain": domain} if domain and name == "Bounded" and has_version("torchrl", "0.3.1") else {}
        )

    return translate


def _drop_implied_shape(arguments: Arguments) -> None:
    """Before 0.0.4 these specs had no `shape`, and one dimension."""
    size = sum(arguments["nvec"]) if "nvec" in arguments else arguments.get("n")
    if arguments.get("shape") == (size,):
        del arguments["shape"]


def _refuse_early_scalars(arguments: Arguments) -> None:
    if arguments.get("shape") == () and not has_version("torchrl", "0.0.5"):
        refuse("Bounded(shape=())", "0.0.5")


def _imply_n(arguments: Arguments) -> None:
    if "n" not in arguments:
        if "shape" not in arguments:
            raise TypeError("Binary needs n or shape.")
        if not arguments["shape"]:
            refuse("Binary(shape=())", "0.6.0")
        arguments["n"] = arguments["shape"][-1]
    _drop_implied_shape(arguments)


def _composite(*args: Any, **kwargs: Any) -> Arguments:
    if len(args) > 1:
        raise TypeError(f"Composite takes one dict of specs, but {len(args)} arguments were given.")
    if "batch_size" in kwargs:
        if kwargs.get("shape") is not None:
            raise TypeError("Composite takes batch_size or shape, not both.")
        kwargs["shape"] = kwargs.pop("batch_size")
    names = ("shape", "device", "data_cls", "step_mdp_static", "names")
    options = {name: value for name in names if (value := kwargs.pop(name, None)) is not None}
    if "device" in options:
        options["device"] = torch.device(options["device"])
    inherited: Arguments = {name: options[name] for name in ("shape", "device") if name in options}
    entries = _grouped([*(args[0].items() if args else ()), *kwargs.items()], inherited)
    if not tuple(options.get("shape", ())):
        options.pop("shape", None)
    if "device" in options and "device" not in parameters(spellings(_DATA + "Composite")[0]):
        # The device was then that of the entries.
        devices = {torch.device(each.device) for each in entries.values() if each is not None}
        if devices <= {options["device"]}:
            del options["device"]
    return entries | for_release(_DATA + "Composite", options, _NEUTRAL)


def _grouped(items: list[tuple[Any, Any]], inherited: Arguments) -> Arguments:
    """Tuple keys and plain dicts as nested composites."""
    entries: Arguments = {}
    for key, spec in items:
        name, *rest = as_path(key)
        if rest:
            group = entries.get(name, {})
            spec = (group if isinstance(group, dict) else dict(group._specs)) | {tuple(rest): spec}
        entries[name] = dict(spec) if isinstance(spec, Mapping) else spec
    return {name: Composite(spec, **inherited) if isinstance(spec, dict) else spec for name, spec in entries.items()}


def _spec(name: str, translate: Callable[..., Arguments] | None = None) -> Any:
    return todays(_DATA + name, __name__, translate)


def _unbounded() -> Any:
    if has_version("torchrl", "0.6"):
        return load(_DATA + "Unbounded")
    continuous, discrete = (
        tuple(map(load, spellings(_DATA + "Unbounded" + each))) for each in ("Continuous", "Discrete")
    )

    def choose(arguments: Arguments) -> Any:
        return (continuous if arguments.get("dtype", torch.float).is_floating_point else discrete)[0]

    return stand_in("Unbounded", __name__, continuous + discrete, _leaf("UnboundedContinuous", shape=1), choose)


def _bounded(name: str) -> Any:
    return load(f"{_DATA}tensor_specs.{name}") if has_version("torchrl", "0.6") else Bounded


TensorSpec = _spec("TensorSpec")
Binary = _spec("Binary", _leaf("Binary", _imply_n, dtype=torch.int8))
Bounded = _spec("Bounded", _leaf("Bounded", _refuse_early_scalars))
BoundedContinuous = _bounded("BoundedContinuous")
BoundedDiscrete = _bounded("BoundedDiscrete")
Categorical = _spec("Categorical", _leaf("Categorical", shape=()))
Choice = _spec("Choice")
Composite = _spec("Composite", _composite)
MultiCategorical = _spec("MultiCategorical", _leaf("MultiCategorical"))
MultiOneHot = _spec("MultiOneHot", _leaf("MultiOneHot", _drop_implied_shape))
NonTensor = _spec("NonTensor", _leaf("NonTensor", lambda arguments: arguments.pop("example_data", None)))
OneHot = _spec("OneHot", _leaf("OneHot", _drop_implied_shape))
Stacked = _spec("Stacked")
StackedComposite = _spec("StackedComposite")
Unbounded = _unbounded()
UnboundedContinuous = _spec("UnboundedContinuous", _leaf("UnboundedContinuous", shape=1))
UnboundedDiscrete = _spec("UnboundedDiscrete", _leaf("UnboundedDiscrete", shape=1, dtype=torch.int64))
