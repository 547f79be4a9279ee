"""Pairs the entries of an old state with those of a module, and loads them if all have a partner."""

from __future__ import annotations

import copy
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

import torch
from torch import nn
from torchrl.envs import Transform  # type: ignore[import-untyped]
from torchrl.modules import AdditiveGaussianModule  # type: ignore[import-untyped]
from torchrl.objectives import LossModule  # type: ignore[import-untyped]
from torchrl.objectives.value import ValueEstimatorBase  # type: ignore[import-untyped]

from rl_migrate.compat.stored.contents import MARKS
from rl_migrate.compat.stored.reading import StoredDataError
from rl_migrate.compat.stored.spellings import descend, old_keys, old_names, storage_of

_ONCE_UNSAVED = {"standard_normal": Transform, "mean": AdditiveGaussianModule, "std": AdditiveGaussianModule}
_ONLY_IF_SET = ("_target_entropy", "min_log_alpha", "max_log_alpha", "critic_coeff", "entropy_coeff", "clip_value")
"""Settings that a loss of today may hold outside its state."""


def load_weights(module: nn.Module, saved: Mapping[str, Any], ignore: tuple[str, ...]) -> None:
    state = {key: each for key, each in saved.items() if key.rpartition(".")[2] not in MARKS}
    losses = {f"{name}.".lstrip("."): each for name, each in module.named_modules() if isinstance(each, LossModule)}
    for prefix, loss in losses.items():
        _make_estimator(loss, [key.removeprefix(prefix) for key in state if key.startswith(prefix)])
    own = module.state_dict(keep_vars=True)
    pairs = {key: old for key in own if (old := _partner(module, key, state))}
    settings = {
        (prefix, name): prefix + old
        for prefix, loss in losses.items()
        for name in _ONLY_IF_SET
        for old in old_names(loss, name)
        if hasattr(loss, name) and prefix + name not in own and prefix + old in state
    }
    if problems := _problems(module, own, state, pairs, set(settings.values()), ignore):
        raise StoredDataError(f"the state does not fit this {type(module).__name__}:\n  " + "\n  ".join(problems))

    new: Any = OrderedDict(
        (key, _fitted(state[old], own[key])) for key, old in pairs.items() if not _is_repeat(own[key])
    )
    # Layers read their version here. That of a renamed layer is today's, since the shapes fit.
    new._metadata = {**getattr(own, "_metadata", {}), **_versions(saved)}
    module.load_state_dict(new, strict=False)
    for (prefix, name), old in settings.items():
        _set(losses[prefix], name, state[old])
    _confirm(module, new, pairs)


def _versions(saved: Any) -> dict[str, Any]:
    return {key: copy.copy(each) for key, each in getattr(saved, "_metadata", {}).items() if "version" in each}


def _make_estimator(loss: Any, keys: list[str]) -> None:
    """It is made when first used, and takes the discount."""
    is_saved = any(key == "gamma" or key.startswith("_value_estimator.") for key in keys)
    if is_saved and "gamma" not in loss._buffers and loss.default_value_estimator is not None:
        _ = loss.value_estimator


def _partner(module: nn.Module, key: str, state: Mapping[str, Any]) -> str | None:
    return key if key in state else next((old for old in old_keys(module, key) if old in state), None)


def _problems(
    module: nn.Module,
    own: Mapping[str, Any],
    state: Mapping[str, Any],
    pairs: dict[str, str],
    settings: set[str],
    ignore: tuple[str, ...],
) -> list[str]:
    def counts(key: str) -> bool:
        return not any(fnmatchcase(key, each) for each in ignore)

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
    problems = [
        _listed("nothing takes", list(filter(counts, left))),
        _listed("nothing fills", list(filter(counts, unfilled))),
    ]
    takers: dict[str, str] = {}
    for key, old in pairs.items():
        value, place = state[old], own[key]
        if torch.is_tensor(place) and not torch.is_tensor(value):
            problems.append(f"{old} is a {type(value).__name__}, but {key} is a tensor")
        elif torch.is_tensor(place):
            if not nn.parameter.is_lazy(place) and _fitted(value, place).shape != place.shape:
                problems.append(f"{old} has the shape {list(value.shape)}, but {key} has {list(place.shape)}")
            if storage_of(own[first := takers.setdefault(old, key)]) != storage_of(place):
                problems.append(f"{old} could be meant for {first} or for {key}")
    return list(filter(None, problems))


def _copies(module: nn.Module, key: str, partner: str, state: Mapping[str, Any]) -> list[str]:
    """Some releases saved a network beside its weights, and so each weight twice."""
    value = state[partner]
    others = [old for old in old_keys(module, key) if torch.is_tensor(state.get(old)) and torch.is_tensor(value)]
    return [old for old in others if _same(state[old], value)]


def _may_keep_its_value(module: nn.Module, key: str, value: Any) -> bool:
    """A setting that the constructor was given, and that old releases did not save."""
    *path, name = key.split(".")
    owner = descend(module, tuple(path))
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


def _fitted(value: Any, place: Any) -> Any:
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
    now = dict(_tensors(module.state_dict()))
    lost = [pairs.get(key, key) for key, each in _tensors(new) if key not in now or not _same(each, now[key])]
    if lost:
        raise StoredDataError(f"the {type(module).__name__} is partly loaded: {_listed('it did not keep', lost)}")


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


def _listed(verb: str, keys: list[str]) -> str:
    return f"{verb} {', '.join(keys)}" if keys else ""
