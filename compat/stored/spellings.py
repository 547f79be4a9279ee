"""The keys under which earlier releases, and programs before their migration, saved an entry of a module."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

import torch
from tensordict.nn import NormalParamExtractor, ProbabilisticTensorDictSequential, TensorDictSequential
from torch import nn
from torchrl import modules  # type: ignore[import-untyped]
from torchrl.objectives import LossModule  # type: ignore[import-untyped]

from rl_migrate.compat import catalogue

Parts = tuple[str, ...]

_EXPLORERS = (modules.EGreedyModule, modules.AdditiveGaussianModule, modules.OrnsteinUhlenbeckProcessModule)
_Q_ACTORS = (modules.QValueActor, modules.DistributionalQValueActor)
_SETTINGS = {"_target_entropy": ("target_entropy", "target_entropy_buffer")}
_AGENT = re.compile(r"(.*\.|)agent_networks\.(\d+)\.(.+)")


def old_keys(module: Any, key: str) -> list[str]:
    """Today's key comes first."""
    return list(dict.fromkeys([key, *(".".join(each) for each in _spell(module, tuple(key.split("."))))]))


def old_names(module: Any, name: str) -> list[str]:
    """A loss names its networks and its settings after the arguments of its constructor."""
    if not isinstance(module, LossModule):
        return [name]
    classes = [
        f"{cls.__module__}.{cls.__name__}" for cls in type(module).__mro__ if cls.__module__.startswith("torchrl")
    ]
    renamed = [each.old for path in classes for each in catalogue.keyword_changes(path, None) if each.new == name]
    short = [name.removesuffix("_network")] if name in ("actor_network", "critic_network") else []
    return list(dict.fromkeys([name, *renamed, *short, *_SETTINGS.get(name, ())]))


def stacked_agents(module: nn.Module, state: Mapping[str, Any]) -> dict[str, Any]:
    """Before 0.4 a multi-agent network had a submodule for each agent, or one that they shared."""
    new = dict(state)
    found = [match for key in state if (match := _AGENT.fullmatch(key))]
    if not found or any(map(_AGENT.fullmatch, module.state_dict(keep_vars=True))):
        return new
    agents: dict[str, list[Any]] = {}
    for match in sorted(found, key=lambda each: int(each[2])):
        agents.setdefault(f"{match[1]}params.{match[3]}", []).append(new.pop(match[0]))
    for key, tensors in agents.items():
        # The ensemble of a loss's critics comes before the agents.
        ensemble = next((state[mark] for mark in _size_marks(key) if mark in state), ())
        new[key] = torch.stack(tensors, len(ensemble)) if len(tensors) > 1 else tensors[0]
    return new


def _size_marks(key: str) -> Iterator[str]:
    parts = key.split(".")
    return (".".join([*parts[:length], "__batch_size"]) for length in range(len(parts)))


def descend(module: Any, parts: Parts) -> Any:
    for name in parts:
        module = getattr(module, "_modules", {}).get(name)
    return module


def storage_of(tensor: Any) -> int:
    """Equal for two entries that are the same weights, even if one is detached or repeated for an ensemble."""
    return id(tensor) if nn.parameter.is_lazy(tensor) or not tensor.numel() else int(tensor.data_ptr())


def _spell(module: Any, parts: Parts) -> Iterator[Parts]:
    if module is None or len(parts) == 1:
        yield from ((*parts[:-1], name) for name in old_names(module, parts[-1]))
        return
    if isinstance(module, LossModule):
        yield from _in_loss(module, parts)
    taken, prefixes = _old_prefixes(module, parts)
    for rest in _spell(descend(module, parts[:taken]), parts[taken:]):
        yield from ((*prefix, *rest) for prefix in (parts[:taken], *prefixes))


def _old_prefixes(module: Any, parts: Parts) -> tuple[int, list[Parts]]:
    """How many parts lead to a child, and what else has led there."""
    if isinstance(module, nn.Sequential) and isinstance(module[-1], NormalParamExtractor):
        return 1, [("operator", parts[0]), *([("operator",)] if len(module) == 2 else [])]
    if not isinstance(module, TensorDictSequential) or parts[0] != "module" or len(parts) < 3:
        return 1, []
    children = list(module.module._modules)
    if len(children) == 2 and isinstance(descend(module, ("module", children[1])), _EXPLORERS):
        return 2, [("td_module",) if parts[1] == children[0] else ()]
    if isinstance(module, _Q_ACTORS):  # It was one module with a hook.
        return 2, [()]
    if isinstance(module, ProbabilisticTensorDictSequential) and [parts[1]] == children[-2:-1]:
        # The probabilistic module held its network. In a longer sequence, it was one of the members.
        return 2, [("module",)] if len(children) == 2 else [(*parts[:2], "module"), (*parts[:2], "module", "0")]
    return 2, []


def _in_loss(loss: Any, parts: Parts) -> Iterator[Parts]:
    if parts == ("_value_estimator", "gamma"):
        yield ("gamma",)
    name = parts[0].removeprefix("target_").removesuffix("_params")
    network = vars(loss).get(name, loss._modules.get(name))
    if not isinstance(network, nn.Module):
        return
    is_target = parts[0] == f"target_{name}_params"
    for old in old_names(loss, name):
        for path in _spell(network, parts[1:]):
            yield (f"target_{old}_params" if is_target else f"{old}_params", *path)
            yield ("_sep_".join((f"_target_{old}" if is_target else old, *path)),)
            if not is_target:
                yield (old, *path)
        yield from _numbered(loss, name, old, ".".join(parts[1:]), is_target)


def _numbered(loss: Any, name: str, old: str, path: str, is_target: bool) -> Iterator[Parts]:
    """Up to 0.0.3 a loss kept lists, in the order of `parameters()` and of `buffers()`."""
    network = getattr(loss, name)
    buffers = [key for key, _ in network.named_buffers()]
    if path in buffers:
        yield (f"_target_{old}_buffers_{buffers.index(path)}" if is_target else f"{old}_buffer_{buffers.index(path)}",)
        return
    # The list of a network's own weights left out those that it shares with an earlier one.
    earlier = set() if is_target else _earlier_weights(loss, name)
    listed = [key for key, each in network.named_parameters() if storage_of(each) not in earlier]
    if path in listed:
        number = listed.index(path)
        yield (f"_target_{old}_params_{number}",) if is_target else (f"_{old}_params", str(number))


def _earlier_weights(loss: Any, name: str) -> set[int]:
    found: set[int] = set()
    for other, child in loss._modules.items():
        if other in (name, f"{name}_params"):
            break
        if child is not None and not other.startswith("target_"):
            found |= set(map(storage_of, child.parameters()))
    return found
