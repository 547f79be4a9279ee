"""Loads an old state into each kind of object that has one."""

from __future__ import annotations

import copy
import inspect
from collections import OrderedDict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import torch
from tensordict import TensorDictBase
from tensordict.nn import TensorDictParams
from torch import nn
from torchrl.collectors import Collector, MultiCollector  # type: ignore[import-untyped]
from torchrl.data import ReplayBuffer  # type: ignore[import-untyped]
from torchrl.envs import EnvBase, TransformedEnv  # type: ignore[import-untyped]
from torchrl.envs.batched_envs import BatchedEnvBase  # type: ignore[import-untyped]
from torchrl.trainers import LogValidationReward, ReplayBufferTrainer, Trainer  # type: ignore[import-untyped]

from rl_migrate.compat import catalogue
from rl_migrate.compat.stored import buffers
from rl_migrate.compat.stored.contents import MARKS, upgraded
from rl_migrate.compat.stored.optimizers import renumbered
from rl_migrate.compat.stored.reading import MisfitError, Reading
from rl_migrate.compat.stored.weights import RECENT_FRAMES, fitted, listed, load_weights, not_ignored

State = Mapping[str, Any]
Loader = Callable[..., Any]

_POLICY, _ENV = "policy_state_dict", "env_state_dict"
_KINDS = (nn.Module, TensorDictBase, ReplayBuffer, torch.optim.Optimizer, Collector, MultiCollector, Trainer)


@dataclass
class Restoring:
    reading: Reading
    ignore: tuple[str, ...] = ()
    strict: bool | None = None
    """None unless the caller gave it, since not every `load_state_dict` takes it."""

    def into(self, target: Any, state: Any, load: Loader | None = None) -> Any:
        """`load` stands for `target.load_state_dict`. The target may be what `super()` gives."""
        load = load or target.load_state_dict
        target = target.__self__ if issubclass(type(target), super) else target
        options = {} if self.strict is None else {"strict": self.strict}
        if not _is_stock(load):
            if isinstance(state, Mapping) and _only_adds_to_loading(target, load):
                with suppress(MisfitError):  # It may mend the state itself.
                    return load_weights(target, self._upgraded(state), self.reading, self.ignore, load=load)
        elif isinstance(target, _KINDS) and not isinstance(state, Mapping):
            kind = type(state).__name__
            raise TypeError(f"the state must be a dict, not a {kind}; compat.load reads one from a file")
        elif (restore := self._way(target)) is not None:
            # The names of weights are not the keys of a transition.
            return restore(target, state if isinstance(target, TensorDictParams) else self._upgraded(state), load)
        elif _package(load) in catalogue.PACKAGES:
            state = self._upgraded(state)
        return load(state, **options)

    def _way(self, target: Any) -> Callable[[Any, State, Loader], Any] | None:
        ways: list[tuple[Any, Any]] = [
            (ReplayBuffer, self._buffer),
            (TensorDictParams, self._parameters),
            (TensorDictBase, self._tensordict),
            (torch.optim.Optimizer, lambda _, state, load: load(renumbered(target, state, self.reading))),
            (Collector, self._collector),
            (MultiCollector, self._collector_of_workers),
            (Trainer, self._trainer),
            (ReplayBufferTrainer, lambda _, state, load: self.into(target.replay_buffer, state["replay_buffer"])),
            (LogValidationReward, self._recorder),
            (TransformedEnv, lambda _, state, load: self.into(target.transform, state)),
            (BatchedEnvBase, self._env_of_workers),
            (EnvBase, None),
            (nn.Module, None if not self.ignore and _mends_its_state(target) else self._weights),
        ]
        # `isinstance` would have TorchRL ask a batched env's workers for an attribute.
        return next((way for kind, way in ways if issubclass(type(target), kind)), None)

    def _upgraded(self, state: Any) -> Any:
        return upgraded(state, self.reading)

    def _weights(self, module: nn.Module, state: State, load: Loader | None = None) -> Any:
        return load_weights(module, state, self.reading, self.ignore, strict=self.strict is not False, load=load)

    def _parameters(self, params: Any, state: State, load: Loader) -> Any:
        holder = nn.ModuleDict({"params": params})  # Its own loader is that of a tensordict.
        self._weights(holder, {f"params.{key}": each for key, each in _flat(state).items()})
        return params

    def _tensordict(self, td: Any, state: State, load: Loader) -> Any:
        return load(state, strict=self.strict is not False and not td.is_empty())

    def _buffer(self, buffer: Any, state: State, load: Loader) -> None:
        if not buffers.is_state(state):
            raise MisfitError(f"the state is not that of a replay buffer: it holds {', '.join(map(str, state))}")
        sampler = {key: each for key, each in buffer.sampler.state_dict().items() if key != "_schema_version"}
        if ("_sum_tree" in sampler) != ("_sum_tree" in state["_sampler"]) and "_sum_tree" not in self.ignore:
            raise MisfitError("only one of the state and the buffer has priorities (_sum_tree)")
        _check_storage(buffer.storage, state["_storage"])
        if state["_transforms"]:
            self._weights(buffer._transform, state["_transforms"])
        # What old releases did not save stays as the buffer was built.
        kept = {"_sampler": sampler | state["_sampler"], "_batch_size": state["_batch_size"] or buffer.batch_size}
        load({**state, **kept, "_transforms": buffer._transform.state_dict()})

    def _collector(self, collector: Any, state: State, load: Loader) -> None:
        policy = getattr(collector, "_policy_w_state_dict", None)
        new = {"frames": collector._frames, "iter": collector._iter, **state}  # They were not saved before 0.2.
        if (weights := new.pop(_POLICY, None)) is not None and policy is not None:
            self.into(policy, _unwrapped(policy, weights))
            new[_POLICY] = policy.state_dict()
        elif weights:
            raise MisfitError(f"the collector's policy has no state, so nothing takes {', '.join(weights)}")
        elif policy is not None and policy.state_dict() and self.strict is not False:
            raise MisfitError(f"the state has no policy, so nothing fills {', '.join(policy.state_dict())}")
        # A collector saves nothing of a plain env.
        if (of_env := new.pop(_ENV, None)) or isinstance(collector.env, TransformedEnv | BatchedEnvBase):
            self.into(collector.env, of_env or {})
        load(new, strict=False)

    def _collector_of_workers(self, collector: Any, state: State, load: Loader) -> None:
        """An error in a worker would end it, so each gets a state that is known to fit."""
        own = collector.state_dict()
        new = {"frames": own["frames"], "iter": own["iter"], **state}
        for name in self._workers(own, state):
            now, old = own[name], state[name]
            new[name] = {"frames": now["frames"], "iter": now["iter"], **old}
            new[name][_ENV] = self._by_key(now[_ENV], old[_ENV], f"{name}/")
            weights = old.get(_POLICY, {})
            if isinstance(collector.policy, nn.Module) and weights.keys() != now.get(_POLICY, {}).keys():
                twin = copy.deepcopy(collector.policy)
                self.into(twin, _unwrapped(twin, weights))
                weights = twin.state_dict()
            new[name][_POLICY] = self._by_key(now.get(_POLICY, {}), weights, f"{name}/")
        load(new)

    def _env_of_workers(self, env: Any, state: State, load: Loader) -> None:
        own = env.state_dict()
        load(self._by_key(own, state if "worker0" in state else dict.fromkeys(own, state), ""))

    def _workers(self, own: State, state: State) -> list[str]:
        now, old = ([key for key in each if key.startswith("worker")] for each in (own, state))
        if len(now) != len(old):
            raise MisfitError(f"the state is that of {len(old)} workers, but there are {len(now)}")
        return now

    def _by_key(self, own: State, state: State, where: str) -> State:
        """For an object in another process, of which only the state can be seen."""
        if "worker0" in own:
            workers = self._workers(own, state)
            return OrderedDict((name, self._by_key(own[name], state[name], f"{where}{name}/")) for name in workers)
        new = OrderedDict((key, fitted(state.get(key, each), each)) for key, each in own.items())
        kept = (*RECENT_FRAMES, "standard_normal", "_empty_tensor_device")
        unfilled = [key for key in own if key not in state and not key.rpartition(".")[2].startswith(kept)]
        left = [key for key in state if key not in own and key.rpartition(".")[2] not in MARKS]
        misshapen = [key for key, each in own.items() if _shape(each) not in (None, _shape(new[key]))]
        found = {"nothing takes": left, "nothing fills": unfilled, "the shape differs of": misshapen}
        lacks = [listed(verb, [where + key for key in not_ignored(keys, self.ignore)]) for verb, keys in found.items()]
        if problems := [line for lines in lacks for line in lines]:
            raise MisfitError("the state does not fit this worker:\n  " + "\n  ".join(problems))
        return new

    def _trainer(self, trainer: Any, state: State, load: Loader) -> None:
        parts = {"loss_module": trainer.loss_module, "collector": trainer.collector, **trainer._modules}
        parts["optimizer"] = trainer._checkpoint_optimizer()
        left = [key for key, each in state.items() if each and key != "state" and parts.get(key) is None]
        unfilled = [key for key in ("loss_module", "collector", "state") if key not in state]
        if lacks := [*listed("nothing takes", not_ignored(left, self.ignore)), *listed("nothing fills", unfilled)]:
            raise MisfitError("the state does not fit this Trainer:\n  " + "\n  ".join(lacks))
        for name, part in parts.items():
            if part is not None and (state.get(name) or name == "loss_module"):
                self.into(part, state[name])
            elif part is not None and name not in state and name != "optimizer" and part.state_dict():
                self.reading.caution(f"it has nothing for the trainer's {name}, which starts anew")
        for name, value in state["state"].items():
            setattr(trainer, name, value)

    def _recorder(self, recorder: Any, state: State, load: Loader) -> None:
        self.into(recorder.environment, state["recorder_state_dict"])
        recorder._count = state["_count"]


def _package(thing: Any) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def _is_stock(method: Any) -> bool:
    return _package(method) in ("torch", *catalogue.PACKAGES)


def _only_adds_to_loading(target: Any, load: Loader) -> bool:
    """A module of the program with a `load_state_dict` of its own, for a state in torch's form."""
    if not isinstance(target, nn.Module) or isinstance(target, EnvBase) or not _is_stock(target.state_dict):
        return False
    parameters = inspect.signature(load).parameters.values()
    return has_library_parts(target) and any(
        each.name == "strict" or each.kind is each.VAR_KEYWORD for each in parameters
    )


def has_library_parts(module: nn.Module) -> bool:
    return any(_package(cls) in catalogue.PACKAGES for each in module.modules() for cls in type(each).__mro__)


def needs_nothing(target: Any, state: State) -> bool:
    """A quick answer for the networks that a program copies at every step."""
    if not isinstance(target, nn.Module) or isinstance(target, EnvBase):
        return False
    if not has_library_parts(target):
        return True
    if any(issubclass(type(each), TensorDictParams) for each in target.modules()):  # An optimizer may need its order.
        return False
    return all(map(torch.is_tensor, state.values())) and state.keys() == target.state_dict(keep_vars=True).keys()


def _mends_its_state(target: Any) -> bool:
    """A network with nothing of TorchRL, whose hooks may take other keys than it saves."""
    if not isinstance(target, nn.Module) or has_library_parts(target):
        return False
    return not _is_stock(target.state_dict) or any(
        each._load_state_dict_pre_hooks or not _is_stock(each._load_from_state_dict) for each in target.modules()
    )


def _unwrapped(policy: nn.Module, weights: State) -> State:
    """Before 0.9.2 a collector saved a plain network within the `TensorDictModule` that it put around it."""
    is_wrapped = not hasattr(policy, "in_keys") and "module" not in policy._modules
    if is_wrapped and all(key.startswith("module.") for key in weights):
        return {key.removeprefix("module."): each for key, each in weights.items()}
    return weights


def _flat(state: State, above: str = "") -> dict[str, Any]:
    groups = [_flat(v, f"{above}{key}.") if isinstance(v, Mapping) else {above + key: v} for key, v in state.items()]
    return {key: each for group in groups for key, each in group.items()}


def _shape(value: Any) -> torch.Size | None:
    return value.shape if torch.is_tensor(value) and not nn.parameter.is_lazy(value) else None


def _check_storage(storage: Any, state: Mapping[str, Any]) -> None:
    items = state["_storage"]
    if isinstance(items, list) != isinstance(getattr(storage, "_storage", None), list):
        kind = "a ListStorage" if isinstance(items, list) else "a tensor storage"
        raise MisfitError(f"the state is that of {kind}, but the buffer has a {type(storage).__name__}")
    if isinstance(items, list):
        rows, fits = len(items), len(items) <= storage.max_size
    else:
        shape = items.shape if torch.is_tensor(items) else getattr(items, "_metadata", {}).get("", {}).get("batch_size")
        rows = shape[0] if shape and storage.ndim == 1 else storage.max_size
        fits = rows == storage.max_size
    if not fits:
        raise MisfitError(f"the state has room for {rows} items, but the buffer for {storage.max_size}")
