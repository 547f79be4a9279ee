"""An env's specs, read off two steps."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import torch

from rl_migrate.compat import has_version, implement_for, require_version
from rl_migrate.compat.catalogue.changes import INPUT_SPEC
from rl_migrate.compat.keys import step_mdp, tree
from rl_migrate.compat.keys.layout import FLAGS, split_next
from rl_migrate.compat.keys.paths import Keys, Path, as_key, as_paths
from rl_migrate.compat.specs import Categorical, Composite, NonTensor, Unbounded

Env = TypeVar("Env")


def auto_specs_(
    env: Env,
    policy: Callable[[Any], Any],
    *,
    tensordict: Any = None,
    action_key: Keys = "action",
    done_key: Keys | None = None,
    observation_key: Keys | None = None,
    reward_key: Keys = "reward",
) -> Env:
    """Set the specs of `env` from two steps under `policy`, and return it.

    A dimension that changes between the steps gets size -1, and what is no tensor a `NonTensor` spec.

    Args:
        tensordict: the state to start from, which is left as it is. By default the env is reset.
        done_key: by default `done`, `terminated` and `truncated`, in any group.
        observation_key: by default all that a step returns beside rewards and flags. If given, it must cover that.
    """
    require_version("torchrl", "0.1", feature="auto_specs_")
    _set_specs(env, _infer(env, policy, tensordict, action_key, done_key, observation_key, reward_key))
    return env


def _infer(
    env: Any,
    policy: Callable[[Any], Any],
    start: Any,
    action_key: Keys,
    done_key: Keys | None,
    observation_key: Keys | None,
    reward_key: Keys,
) -> dict[str, Any]:
    def step(state: Any) -> Any:
        return env.step(state.update(policy(state)))

    first = step(env.reset() if start is None else start.clone())
    second = step(step_mdp(first, reward_keys=reward_key, action_keys=action_key).clone())
    (inputs, outputs), (later_inputs, later_outputs) = (
        map(_dense, split_next(_dense(each))) for each in (first, second)
    )
    # An env that is not batch-locked takes any batch, and its specs describe one element.
    extra_dims = len(first.batch_size) - len(env.batch_size)

    def specs(data: Any, later: Any, paths: set[Path], *, are_flags: bool = False) -> Any:
        return _composite(tree.select(data, paths.__contains__), later, extra_dims, are_flags)

    given, returned = tree.paths(inputs), tree.paths(outputs)
    actions, rewards = _under(given, action_key), _under(returned, reward_key)
    if not actions:
        raise RuntimeError(f"The policy wrote no {action_key!r}. Name the action with action_key.")
    flags = {path for path in returned if path[-1] in FLAGS} if done_key is None else _under(returned, done_key)
    rest = returned - rewards - flags
    if observation_key is not None and (unnamed := rest - _under(rest, observation_key)):
        raise RuntimeError(
            f"Keys {list(map(as_key, sorted(unnamed)))} are unaccounted for: add them to observation_key."
        )
    return {
        "action": specs(inputs, later_inputs, actions),
        "done": specs(outputs, later_outputs, flags, are_flags=True),
        "observation": specs(outputs, later_outputs, rest),
        "reward": specs(outputs, later_outputs, rewards),
        "state": specs(inputs, later_inputs, given - actions - flags - rewards),
    }


def _dense(node: Any) -> Any:
    return node.contiguous() if tree.is_lazy(node) else node


def _under(paths: set[Path], keys: Keys) -> set[Path]:
    return {path for path in paths for key in as_paths(keys) if path[: len(key)] == key}


def _composite(data: Any, later: Any, extra_dims: int, are_flags: bool) -> Any:
    entries = {}
    for name, value in _dense(data).items():
        other = None if later is None else later.get(name, None)
        if tree.is_node(value):
            entries[name] = _composite(value, other, extra_dims, are_flags)
        elif not isinstance(value, torch.Tensor):
            entries[name] = NonTensor(shape=value.shape[extra_dims:], device=data.device)
        elif are_flags and value.dtype == torch.bool:
            entries[name] = Categorical(2, value.shape[extra_dims:], value.device, torch.bool)
        else:
            entries[name] = Unbounded(_shape(name, value, other)[extra_dims:], value.device, value.dtype)
    return Composite(entries, shape=data.batch_size[extra_dims:], device=data.device)


def _shape(name: str, value: torch.Tensor, later: Any) -> torch.Size:
    if later is None:
        return value.shape
    if later.ndim != value.ndim:
        raise RuntimeError(f"No spec fits {name!r}: its shape went from {tuple(value.shape)} to {tuple(later.shape)}.")
    return torch.Size(size if size == other else -1 for size, other in zip(value.shape, later.shape, strict=True))


@implement_for("torchrl", INPUT_SPEC.changed)
def _set_specs(env: Any, specs: dict[str, Any]) -> None:
    env.observation_spec, env.state_spec = specs["observation"], specs["state"]
    for name in ("action", "reward", "done"):
        if list(specs[name].keys()):
            setattr(env, f"full_{name}_spec" if has_version("torchrl", "0.5") else f"{name}_spec", specs[name])
    if hasattr(env, "empty_cache"):
        env.empty_cache()
    vars(env).pop("_step_mdp_value", None)


@_set_specs.register(None, INPUT_SPEC.changed)
def _(env: Any, specs: dict[str, Any]) -> None:
    # One action, one reward and one flag, under fixed keys.
    env.observation_spec = specs["observation"]
    env.input_spec = Composite(dict(specs["state"].items()) | dict(specs["action"].items()), shape=env.batch_size)
    env.reward_spec, env.done_spec = specs["reward"]["reward"], specs["done"]["done"]
