"""Loads an old state into each kind of object that has one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from tensordict import TensorDictBase
from torchrl.data import ReplayBuffer  # type: ignore[import-untyped]
from torchrl.envs import EnvBase, TransformedEnv  # type: ignore[import-untyped]

from rl_migrate.compat.stored import buffers
from rl_migrate.compat.stored.contents import upgraded
from rl_migrate.compat.stored.reading import Reading, StoredDataError
from rl_migrate.compat.stored.weights import load_weights


def restore(target: Any, state: Mapping[str, Any], reading: Reading, ignore: tuple[str, ...]) -> None:
    if not isinstance(state, Mapping):
        raise TypeError(f"the state must be a dict, not a {type(state).__name__}; compat.load reads one from a file")
    state = upgraded(state, reading)
    if isinstance(target, ReplayBuffer):
        _restore_buffer(target, state, ignore)
    elif isinstance(target, TensorDictBase):
        target.load_state_dict(state, strict=not target.is_empty())
    elif isinstance(target, torch.optim.Optimizer):
        _check_order(target, state)
        target.load_state_dict(dict(state))
    elif isinstance(target, TransformedEnv):
        load_weights(target.transform, state, ignore)
    elif isinstance(target, torch.nn.Module) and not isinstance(target, EnvBase):
        load_weights(target, state, ignore)
    else:
        target.load_state_dict(state)


def _restore_buffer(buffer: Any, state: Mapping[str, Any], ignore: tuple[str, ...]) -> None:
    if not buffers.is_state(state):
        raise StoredDataError(f"the state is not that of a replay buffer: it holds {', '.join(map(str, state))}")
    sampler = {key: each for key, each in buffer.sampler.state_dict().items() if key != "_schema_version"}
    if ("_sum_tree" in sampler) != ("_sum_tree" in state["_sampler"]) and "_sum_tree" not in ignore:
        raise StoredDataError("only one of the state and the buffer has priorities (_sum_tree)")
    _check_storage(buffer.storage, state["_storage"])
    # What old releases did not save stays as the buffer was built.
    new = {**state, "_sampler": sampler | state["_sampler"], "_batch_size": state["_batch_size"] or buffer.batch_size}
    if state["_transforms"]:
        load_weights(buffer._transform, state["_transforms"], ignore)
    buffer.load_state_dict({**new, "_transforms": buffer._transform.state_dict()})


def _check_storage(storage: Any, state: Mapping[str, Any]) -> None:
    items = state["_storage"]
    if isinstance(items, list) != isinstance(getattr(storage, "_storage", None), list):
        kind = "a ListStorage" if isinstance(items, list) else "a tensor storage"
        raise StoredDataError(f"the state is that of {kind}, but the buffer has a {type(storage).__name__}")
    if isinstance(items, list):
        rows, fits = len(items), len(items) <= storage.max_size
    else:
        shape = items.shape if torch.is_tensor(items) else getattr(items, "_metadata", {}).get("", {}).get("batch_size")
        rows = shape[0] if shape and storage.ndim == 1 else storage.max_size
        fits = rows == storage.max_size
    if not fits:
        raise StoredDataError(f"the state has room for {rows} items, but the buffer for {storage.max_size}")


def _check_order(optimizer: torch.optim.Optimizer, state: Mapping[str, Any]) -> None:
    """An optimizer knows its weights by number, and some losses list theirs in another order today."""
    numbers = [number for group in state["param_groups"] for number in group["params"]]
    weights = [weight for group in optimizer.param_groups for weight in group["params"]]
    for number, weight in zip(numbers, weights, strict=False):
        for name in ("exp_avg", "square_avg", "momentum_buffer", "sum"):
            moment = state["state"].get(number, {}).get(name)
            if moment is not None and moment.shape != weight.shape:
                raise StoredDataError(
                    f"{name} of parameter {number} has the shape {list(moment.shape)}, but the optimizer's parameter "
                    f"has {list(weight.shape)}; give it the parameters in the order that they had when it was saved"
                )
