"""Pairs the entries of an old state with those of a module, and loads them if all have a partner."""

from __future__ import annotations

import copy
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

import torch
from torch import nn
from torch.nn.modules.module import _IncompatibleKeys
from torchrl.envs import Transform  # type: ignore[import-untyped]
from torchrl.modules import AdditiveGaussianModule  # type: ignore[import-untyped]
from torchrl.objectives import DQNLoss, LossModule  # type: ignore[import-untyped]
from torchrl.objectives.value import ValueEstimatorBase  # type: ignore[import-untyped]

from rl_migrate.compat.stored import ages
from rl_migrate.compat.stored.contents import MARKS
from rl_migrate.compat.stored.reading import MisfitError, Reading
from rl_migrate.compat.stored.spellings import descend, old_keys, old_names, stacked_agents, storage_of

RECENT_FRAMES = ("_cat_buffers_", "_maxpool_buffer_")
"""Buffers that hold the last frames of an episode, which a reset fills anew. Early releases did not save them."""
_ONCE_UNSAVED = {"standard_normal": Transform, "mean": AdditiveGaussianModule, "std": AdditiveGaussianModule}
_ONLY_IF_SET = ("_target_entropy", "min_log_alpha", "max_log_alpha", "critic_coeff", "entropy_coeff", "clip_value")
"""Settings that a loss of today may hold outside its state."""


def load_weights(
    module: nn.Module,
    saved: Mapping[str, Any],
    reading: Reading,
    ignore: tuple[str, ...] = (),
    *,
    strict: bool = True,
    load: Callable[..., Any] | None = None,
) -> Any:
    """Gives the keys without a partner, as torch does. `load` stands for `module.load_state_dict`."""
    state = {key: each for key, each in stacked_agents(module, saved).items() if key.rpartition(".")[2] not in MARKS}
    losses = {f"{name}.".lstrip("."): each for name, each in module.named_modules() if isinstance(each, LossModule)}
    for prefix, loss in losses.items():
        _make_estimator(loss, [key.removeprefix(prefix) for key in state if key.startswith(prefix)])
    own = module.state_dict(keep_vars=True)
    networks = _take_value_networks(module, own, state)
    pairs = {key: old for key in own if (old := _partner(module, key, state))}
    settings = {
        (prefix, name): prefix + old
        for prefix, loss in losses.items()
        for name in _ONLY_IF_SET
        for old in old_names(loss, name)
        if hasattr(loss, name) and prefix + name not in own and prefix + old in state
    }
    traces = [key for prefix, loss in losses.items() if (key := _lost_trace(prefix, loss, own, state))]
    unpaired = _unpaired(module, own, state, pairs, {*settings.values(), *traces}, ignore)
    lacks = [*listed("nothing takes", unpaired.unexpected_keys), *listed("nothing fills", unpaired.missing_keys)]
    if problems := [*(lacks if strict else ()), *_clashes(own, state, pairs)]:
        raise MisfitError(f"the state does not fit this {type(module).__name__}:\n  " + "\n  ".join(problems))
    if lacks:
        reading.caution(f"with strict=False, {' and '.join(lacks)}")
    for key in not_ignored(traces, ignore):
        reading.caution(f"nothing takes {key}: DQNLoss defaulted to TD(lambda) in 0.1.1, and this one uses TD(0)")
    if saved.keys() != own.keys():
        reading.changed("gave weights their keys of today")

    for network, weights in networks:
        load_weights(network, weights, reading, ignore, strict=strict)
    new: Any = OrderedDict(
        (key, fitted(state[old], own[key])) for key, old in pairs.items() if not _is_repeat(own[key])
    )
    # Layers read their version here. That of a renamed layer is today's, since the shapes fit.
    new._metadata = {**getattr(own, "_metadata", {}), **_versions(saved)}
    (load or module.load_state_dict)(new, strict=False)
    for (prefix, name), old in settings.items():
        _set(losses[prefix], name, state[old])
    _confirm(module, new, pairs)
    ages.note(module, saved, pairs)
    return unpaired


def _take_value_networks(
    module: nn.Module, own: Mapping[str, Any], state: dict[str, Any]
) -> list[tuple[nn.Module, dict[str, Any]]]:
    """Before 0.3 the network of a value estimator was its submodule, and so a part of its state."""
    found = []
    for name, estimator in module.named_modules():
        prefix = f"{name}.value_network.".lstrip(".")
        if isinstance(estimator, ValueEstimatorBase) and isinstance(estimator.value_network, nn.Module):
            keys = [key for key in state if key.startswith(prefix) and key not in own]
            found.append((estimator.value_network, {key.removeprefix(prefix): state.pop(key) for key in keys}))
    return [(network, weights) for network, weights in found if weights]


def _lost_trace(prefix: str, loss: Any, own: Mapping[str, Any], state: Mapping[str, Any]) -> str | None:
    """The one setting that may go, since the program never chose it."""
    key = f"{prefix}_value_estimator.lmbda"
    is_of_0_1 = any(each.startswith(f"{prefix}value_network_sep_") for each in state)
    return key if isinstance(loss, DQNLoss) and is_of_0_1 and key in state and key not in own else None


def _versions(saved: Any) -> dict[str, Any]:
    return {key: copy.copy(each) for key, each in getattr(saved, "_metadata", {}).items() if "version" in each}


def _make_estimator(loss: Any, keys: list[str]) -> None:
    """It is made when first used, and takes the discount."""
    is_saved = any(key == "gamma" or key.startswith("_value_estimator.") for key in keys)
    if is_saved and "gamma" not in loss._buffers and loss.default_value_estimator is not None:
        _ = loss.value_estimator


def _partner(module: nn.Module, key: str, state: Mapping[str, Any]) -> str | None:
    return key if key in state else next((old for old in old_keys(module, key) if old in state), None)


def _unpaired(
    module: nn.Module,
    own: Mapping[str, Any],
    state: Mapping[str, Any],
    pairs: dict[str, str],
    settings: set[str],
    ignore: tuple[str, ...],
) -> Any:
    filled = {storage_of(own[key]) for key in pairs if torch.is_tensor(own[key]) and not _is_repeat(own[key])}
    unfilled = [
        key
        for key, each in own.items()
        if not (storage_of(each) in filled if torch.is_tensor(each) else key in pairs)
        and not _may_keep_its_value(module, key, each)
    ]
    used = {*pairs.values(), *settings}
    used |= {old for key in pairs for old in _copies(module, key, pairs[key], state)} if state.keys() - used else set()
    left = [key for key, each in state.items() if key not in used and not _is_empty(each)]
    return _IncompatibleKeys(not_ignored(unfilled, ignore), not_ignored(left, ignore))


def not_ignored(keys: list[str], ignore: tuple[str, ...]) -> list[str]:
    return [key for key in keys if not any(fnmatchcase(key, each) for each in ignore)]


def _clashes(own: Mapping[str, Any], state: Mapping[str, Any], pairs: dict[str, str]) -> list[str]:
    problems = []
    takers: dict[str, str] = {}
    for key, old in pairs.items():
        value, place = state[old], own[key]
        if torch.is_tensor(place) and not torch.is_tensor(value):
            problems.append(f"{old} is a {type(value).__name__}, but {key} is a tensor")
        elif torch.is_tensor(place):
            if not nn.parameter.is_lazy(place) and fitted(value, place).shape != place.shape:
                problems.append(f"{old} has the shape {list(value.shape)}, but {key} has {list(place.shape)}")
            if storage_of(own[first := takers.setdefault(old, key)]) != storage_of(place):
                problems.append(f"{old} could be meant for {first} or for {key}")
    return problems


def _copies(module: nn.Module, key: str, partner: str, state: Mapping[str, Any]) -> list[str]:
    """Some releases saved a network beside its weights, and so each weight twice."""
    value = state[partner]
    others = [old for old in old_keys(module, key) if torch.is_tensor(state.get(old)) and torch.is_tensor(value)]
    return [old for old in others if _same(state[old], value)]


def _may_keep_its_value(module: nn.Module, key: str, value: Any) -> bool:
    """A setting that the constructor was given, and that old releases did not save."""
    *path, name = key.split(".")
    owner = descend(module, tuple(path))
    if name.startswith(RECENT_FRAMES):
        return True
    if not torch.is_tensor(value) or isinstance(value, nn.Parameter) or nn.parameter.is_lazy(value):
        return False
    if isinstance(owner, LossModule | ValueEstimatorBase):
        return value.ndim == 0 and name != "log_alpha"
    return name == "_empty_tensor_device" or isinstance(owner, _ONCE_UNSAVED.get(name, ()))


def _is_empty(value: Any) -> bool:
    return value is None or (torch.is_tensor(value) and not nn.parameter.is_lazy(value) and not value.numel())


def _is_repeat(place: Any) -> bool:
    """A view that repeats shared weights for each member of an ensemble. It is filled through them."""
    if not torch.is_tensor(place) or nn.parameter.is_lazy(place):
        return False
    return any(stride == 0 and size > 1 for stride, size in zip(place.stride(), place.shape, strict=True))


def fitted(value: Any, place: Any) -> Any:
    """Single numbers were once saved with a dimension."""
    are_tensors = all(torch.is_tensor(each) and not nn.parameter.is_lazy(each) for each in (value, place))
    return value.reshape(place.shape) if are_tensors and {value.shape, place.shape} == {(), (1,)} else value


def _set(loss: Any, name: str, value: Any) -> None:
    value = value.detach().clone().to(next(loss.parameters(), value).device)
    if name == "_target_entropy":  # As the loss does on first use.
        delattr(loss, name)
        loss.register_buffer(name, value)
    else:
        setattr(loss, name, value)


def _confirm(module: nn.Module, new: Mapping[str, Any], pairs: dict[str, str]) -> None:
    """Weights that are shared only now overwrite each other, and `VecNorm` passes over statistics that it lacks."""
    now = dict(_tensors(module.state_dict(keep_vars=True)))
    lost = [pairs.get(key, key) for key, each in _tensors(new) if key not in now or not _same(each, now[key])]
    if lost:
        raise MisfitError(f"the {type(module).__name__} is partly loaded: it did not keep {', '.join(lost)}")


def _tensors(state: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, torch.Tensor]]:
    """Those in a module's extra state too."""
    for key, each in state.items():
        if isinstance(each, dict):
            yield from _tensors(each, f"{above}{key}/")
        elif torch.is_tensor(each) and not nn.parameter.is_lazy(each):
            yield f"{above}{key}", each


def _same(value: torch.Tensor, other: torch.Tensor) -> bool:
    value = value.detach().to(other.device, other.dtype)
    return value.shape == other.shape and bool(((value == other) | (value.isnan() & other.isnan())).all())


def listed(verb: str, keys: list[str]) -> list[str]:
    return [f"{verb} {', '.join(keys)}"] if keys else []
