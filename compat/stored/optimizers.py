"""An optimizer knows its parameters by number. This finds the parameter that each saved number stood for.

The old list is rebuilt from the modules that hold today's parameters, and from how their order has changed:

- Before 0.2, a loss listed the weights of its networks among its own, and before those of its plain submodules.
- It also left each layer of a network that it was given with its weights in the order of a set, which varies by run.
- From 0.2 to 0.5, it listed the frozen weights of each target network somewhere behind those of its source.
- Up to 0.7, the weights of stacked networks, such as those of a `MultiAgentMLP`, had the order of a set too.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
from packaging.version import Version
from tensordict.nn import TensorDictParams
from torchrl.objectives import LossModule  # type: ignore[import-untyped]

from rl_migrate.compat.catalogue.changes import change
from rl_migrate.compat.stored import ages
from rl_migrate.compat.stored.reading import MisfitError, Reading

_ORDER_FIXED = Version(change("torchrl-checkpoint", "order").changed)
_MOMENTS = ("exp_avg", "exp_avg_sq", "square_avg", "momentum_buffer", "sum", "ax", "prev")
"""What torch's optimizers keep in the shape of the parameter."""

Entry = Mapping[str, Any]
Pairing = tuple[tuple[int, int], ...]
"""For each entry that has been updated: its place in the saved group, and that of its parameter in today's."""


class _Weight(NamedTuple):
    place: int
    shape: torch.Size | None
    name: str
    """In the first loss that holds it, if any does."""
    network: tuple[int, str] | None
    """The number of that loss, and its name for the network."""
    stack: int | None = None
    """The `id` of the stacked networks that it belongs to, where their saved order is not known."""

    @property
    def layer(self) -> object:
        """Equal for the weights whose order among each other may have been any."""
        return self.stack or (self.network and (self.network, self.name.rpartition(".")[0]))

    def __str__(self) -> str:
        return self.name or f"parameter {self.place}"


def renumbered(optimizer: torch.optim.Optimizer, state: Mapping[str, Any], reading: Reading) -> dict[str, Any]:
    """The state as this optimizer would have saved it."""
    if not {"state", "param_groups"} <= state.keys():
        raise MisfitError(f"the state is not that of an optimizer: it holds {', '.join(map(str, state))}")
    if (count := len(state["param_groups"])) != len(optimizer.param_groups):
        raise MisfitError(f"the state has {count} parameter groups, but the optimizer {len(optimizer.param_groups)}")
    losses, stacks = _holders()
    groups, start = [], 0
    entries = {key: each for key, each in state["state"].items() if not isinstance(key, int)}
    for number, (saved, group) in enumerate(zip(state["param_groups"], optimizer.param_groups, strict=True)):
        tensors, old = group["params"], [state["state"].get(each, {}) for each in saved["params"]]
        if len(old) != len(tensors) and isinstance(optimizer, torch.optim.LBFGS) and any(old):
            raise MisfitError(f"the history of LBFGS spans {len(old)} parameters, but it now has {len(tensors)}")
        # A group that has all of this torch's options was not written by one that TorchRL 0.1 ran on.
        is_late = optimizer.defaults.keys() <= saved.keys() or (reading.source or Version("0")) >= _ORDER_FIXED
        title = f"group {number} of this {type(optimizer).__name__}"
        slots = _Group(old, tensors, losses, stacks, is_late).slots(title, reading)
        if len(old) == len(tensors) and all(place == slot for place, slot in slots.items()):
            found = dict(enumerate(old))
        else:
            reading.changed("gave the state of an optimizer to the parameters that it was saved for")
            # Adagrad has an entry for each parameter from the start.
            own = {place: optimizer.state.get(each, {}) for place, each in enumerate(tensors)}
            found = {place: each for place, each in own.items() if not _is_updated(each)}
            found |= {place: old[slot] for place, slot in slots.items()}
            saved = {key: each for key, each in saved.items() if key != "param_names"}
        entries |= {start + place: each for place, each in found.items() if each}
        groups.append({**saved, "params": list(range(start, start + len(tensors)))})
        start += len(tensors)
    return {**state, "state": entries, "param_groups": groups}


class _Loss:
    def __init__(self, loss: Any) -> None:
        self.is_late = loss in ages.losses_since_0_2
        self.names = {id(each): name for name, each in loss.named_parameters()}
        self.networks = {
            name: [id(each) for each in child._parameters.values()]
            for name, child in loss._modules.items()
            if isinstance(child, TensorDictParams) and name.endswith("_params") and not name.startswith("target_")
        }
        self.layers_with_buffers = {name.rpartition(".")[0] for name, _ in loss.named_buffers()}
        self.with_targets = [name for name in self.networks if loss._modules.get(f"target_{name}") is not None]

    def network_of(self, tensor: torch.Tensor) -> str | None:
        name = self.names.get(id(tensor), "").partition(".")[0]
        return name if name in self.networks else None


def _holders() -> tuple[list[_Loss], dict[int, tuple[int, str]]]:
    """The losses, and by its `id` the stack and name of each stacked weight. Nothing leads from a tensor to these."""
    modules = [
        each for each in gc.get_objects() if issubclass(type(each), torch.nn.Module) and "_modules" in vars(each)
    ]
    losses = [each for each in modules if issubclass(type(each), LossModule)]
    of_losses = {id(part) for each in losses for part in each._modules.values()}
    held = [part for each in modules for part in each._modules.values() if issubclass(type(part), TensorDictParams)]
    stacks = [each for each in held if id(each) not in of_losses and each.batch_size]
    names = {id(tensor): (id(each), name) for each in stacks for name, tensor in each._parameters.items()}
    return [_Loss(each) for each in losses], names


class _Group:
    def __init__(
        self,
        old: list[Entry],
        tensors: Sequence[torch.Tensor],
        losses: list[_Loss],
        stacks: dict[int, tuple[int, str]],
        is_late: bool,
    ) -> None:
        self._old, self._tensors, self._surplus = old, tensors, len(old) - len(tensors)
        self._losses = [each for each in losses if not each.names.keys().isdisjoint(map(id, tensors))]
        self._is_late = is_late or self._surplus != 0 or any(each.is_late for each in self._losses)
        self._weights = [self._weight(place, each) for place, each in enumerate(tensors)]
        named: dict[int, list[int]] = {}
        for place, tensor in enumerate(tensors):
            if tensor in ages.saved_places:
                named.setdefault(ages.saved_places[tensor][0], []).append(place)
            elif id(tensor) in stacks:
                stack, name = stacks[id(tensor)]
                self._weights[place] = self._weights[place]._replace(stack=stack, name=name)
        self._order = list(self._weights)
        for places in named.values():
            saved = sorted(places, key=lambda place: ages.saved_places[tensors[place]][1])
            for place, other in zip(places, saved, strict=True):
                self._order[place] = self._weights[other]

    def slots(self, title: str, reading: Reading) -> dict[int, int]:
        """By the place of each parameter that has been updated, that of its saved entry."""
        found = self._aligned(self._order, is_shuffled=False)
        if not self._surplus and not (found and self._is_late):  # A late torch does not rule 0.1 out.
            self._is_late = False
            found |= self._aligned(self._order, is_shuffled=True)
            for networks_before in range(max((len(each.networks) + 1 for each in self._losses), default=0)):
                found |= self._aligned(self._as_of_0_1(networks_before), is_shuffled=True)
        if len(found) != 1:
            raise MisfitError(f"the state does not fit {title}: {self._ambiguity(found) if found else self._misfit()}")
        slots = {place: slot for slot, place in found.pop()}
        if not self._is_late:
            self._order_twins(slots, reading)
        for layer in _layers(self._weights):
            if layer[0].stack and (twins := _twins([each for each in layer if each.place in slots])):
                reading.caution(
                    f"if tensordict before 0.7.2 saved it, it does not show which of {twins} each moment belongs to; "
                    "load the state of the network first, which does"
                )
        return slots

    def _weight(self, place: int, tensor: torch.Tensor) -> _Weight:
        shape = None if torch.nn.parameter.is_lazy(tensor) else tensor.shape
        for number, loss in enumerate(self._losses):
            if id(tensor) in loss.names:
                network = loss.network_of(tensor)
                return _Weight(place, shape, loss.names[id(tensor)], (number, network) if network else None)
        return _Weight(place, shape, "", None)

    def _as_of_0_1(self, networks_before: int) -> list[_Weight]:
        """A loss made its own parameters, such as `log_alpha`, after that many of its networks."""
        order = self._order
        for loss in self._losses:
            runs = groupby(order, lambda each: id(self._tensors[each.place]) in loss.names)  # noqa: B023
            order = [
                each for is_held, run in runs for each in (_listed(list(run), networks_before) if is_held else run)
            ]
        return order

    def _targets(self) -> Iterator[tuple[int, set[int]]]:
        """For each target network: the first place at which it may have been listed, and with how many weights."""
        for source in (loss.networks[name] for loss in self._losses for name in loss.with_targets):
            places = [place for place, each in enumerate(self._tensors) if id(each) in source]
            # A filter, such as one for biases, took as many from the target as from its source.
            yield max(places, default=-1) + 1, {0, len(places), len(source)}

    def _aligned(self, order: list[_Weight], is_shuffled: bool) -> set[Pairing]:
        """The ways to walk both lists in step, passing over saved entries only where a target can have been."""
        targets, old = list(self._targets()), self._old
        walks: dict[int, set[Pairing]] = {0: {()}}  # By the number of entries passed over.
        totals, at = {0}, 0
        for layer in [*_layers(order), []]:
            for sizes in (sizes for first, sizes in targets if first <= at):
                totals = {total + size for total in totals for size in sizes if total + size <= self._surplus}
            targets = [each for each in targets if each[0] > at]
            if not (at and layer and layer[0].network and layer[0].network == order[at - 1].network):
                for passed, total in [(passed, total) for passed in sorted(walks) for total in totals]:
                    if total > passed and not any(map(_is_updated, old[at + passed : at + total])):
                        # Two show that the answer is ambiguous as well as all would.
                        walks[total] = set(sorted(walks.get(total, set()) | walks[passed])[:2])
            steps = {passed: self._paired(layer, at + passed, is_shuffled) for passed in walks}
            walks = {n: {each + step for each in walks[n]} for n, step in steps.items() if step is not None}
            at += len(layer)
        return walks.get(self._surplus, set())

    def _paired(self, layer: list[_Weight], first: int, is_shuffled: bool) -> Pairing | None:
        slots = range(first, first + len(layer))
        if slots.stop > len(self._old):
            return None
        pairs = list(zip(slots, layer, strict=True))
        if any(is_shuffled or each.stack for each in layer) and any(
            _other_shape(self._old[slot], weight) for slot, weight in pairs
        ):
            left, pairs = list(layer), []
            for slot in (each for each in slots if _is_updated(self._old[each])):
                left.sort(key=lambda weight: bool(_other_shape(self._old[slot], weight)))
                pairs.append((slot, left.pop(0)))
        if any(_other_shape(self._old[slot], weight) for slot, weight in pairs):
            return None
        return tuple((slot, weight.place) for slot, weight in pairs if _is_updated(self._old[slot]))

    def _order_twins(self, slots: dict[int, int], reading: Reading) -> None:
        """Weights of one layer that have one shape. A set of the same names had the same order in another layer."""
        layers = [each for each in _layers(self._weights) if each[0].network and not each[0].stack]
        layers = [layer for layer in layers if all(each.place in slots for each in layer)]
        plain = [each for each in layers if len({weight.shape for weight in each}) == len(each)]
        for layer in (each for each in layers if each not in plain):
            alike = (each for each in plain if each[0].network == layer[0].network and _names(each) == _names(layer))
            # The buffers of a layer were in the set too.
            if (other := next(alike, None)) and not self._has_buffers(layer[0]):
                first, their_first = (min(slots[each.place] for each in group) for group in (layer, other))
                pairs = zip(layer, other, strict=True)
                slots.update({mine.place: first + slots[theirs.place] - their_first for mine, theirs in pairs})
            else:
                reading.caution(
                    f"if torchrl before {_ORDER_FIXED} saved it, it does not show "
                    f"which of {_twins(layer)} each moment belongs to; they are taken in that order"
                )

    def _has_buffers(self, weight: _Weight) -> bool:
        assert weight.network
        return weight.name.rpartition(".")[0] in self._losses[weight.network[0]].layers_with_buffers

    def _misfit(self) -> str:
        old, count = self._old, len(self._weights)
        trained = [(slot, each) for slot, each in enumerate(old) if _is_updated(each) or not self._surplus]
        causes = [f"it has {len(old)} parameters for {count}, and {len(trained)} were trained"] if self._surplus else []
        for (slot, entry), weight in zip(trained, self._weights, strict=False):
            if moment := _other_shape(entry, weight):
                shapes = list(entry[moment].shape), list(weight.shape or ())
                causes.append(f"{moment} of parameter {slot} has the shape {shapes[0]}, but {weight} has {shapes[1]}")
                break
        if left := [str(slot) for slot, _ in trained[count:]]:
            causes.append(f"nothing takes the state of parameter {', '.join(left)}")
        return "; ".join([*causes, "give it the parameters that it had when it was saved, in that order"])

    def _ambiguity(self, pairings: set[Pairing]) -> str:
        one, other = sorted(pairings)[:2]
        (slot, first), (_, second) = next(pair for pair in zip(one, other, strict=True) if pair[0] != pair[1])
        return (
            f"the state of parameter {slot} could be that of {self._weights[first]} or of {self._weights[second]}; "
            "number its entries as the optimizer lists its parameters today, and use its own load_state_dict"
        )


def _listed(weights: list[_Weight], networks_before: int) -> list[_Weight]:
    networks = dict.fromkeys(each.network for each in weights if each.network)
    blocks = [[each for each in weights if each.network == network] for network in networks]
    blocks.insert(networks_before, [each for each in weights if "." not in each.name])
    blocks.append([each for each in weights if "." in each.name and not each.network])
    return [each for block in blocks for each in block]


def _layers(weights: list[_Weight]) -> list[list[_Weight]]:
    return [list(run) for _, run in groupby(weights, lambda each: each.layer or -each.place)]


def _twins(layer: list[_Weight]) -> str:
    return " and ".join(str(each) for each in layer if sum(each.shape == other.shape for other in layer) > 1)


def _names(layer: list[_Weight]) -> list[str]:
    return [each.name.rpartition(".")[2] for each in layer]


def _is_updated(entry: Entry) -> bool:
    return any(each is not None for each in entry.values()) and bool(torch.as_tensor(entry.get("step", 1)).any())


def _other_shape(entry: Entry, weight: _Weight) -> str | None:
    """The name of a moment that cannot be this parameter's."""
    moments = (name for name in _MOMENTS if torch.is_tensor(entry.get(name)) and weight.shape is not None)
    return next((name for name in moments if entry[name].shape != weight.shape), None)
