"""`check_env_specs` with today's arguments."""

from __future__ import annotations

from typing import Any

import torch

from rl_migrate.compat import implement_for, require_version
from rl_migrate.compat.keys import tree
from rl_migrate.compat.keys.paths import Path, as_key, as_path
from rl_migrate.compat.specs import NonTensor
from rl_migrate.compat.stand_ins import load, refuse

_NATIVE = "torchrl.envs.utils.check_env_specs"


def check_env_specs(
    env: Any,
    return_contiguous: bool | None = None,
    check_dtype: bool = True,
    seed: int | None = None,
    tensordict: Any = None,
    **kwargs: Any,
) -> None:
    """Raise `AssertionError` unless a short rollout, from `tensordict` if given, fits the env's specs."""
    require_version("torchrl", "0.1", feature="check_env_specs")
    if return_contiguous is None:
        return_contiguous = not getattr(env, "_has_dynamic_specs", False)
    if seed is not None:
        kwargs["seed"] = seed
    _check(env, tensordict, return_contiguous=return_contiguous, check_dtype=check_dtype, **kwargs)


@implement_for("torchrl", "0.7")
def _check(env: Any, start: Any, **options: Any) -> None:
    load(_NATIVE)(env, tensordict=start, **options)


@_check.register(None, "0.7")
def _(env: Any, start: Any, **options: Any) -> None:
    if "break_when_any_done" in options:
        refuse("check_env_specs(break_when_any_done=...)", "0.8.0")
    if start is None and not any(isinstance(spec, NonTensor) for spec in env.observation_spec.values(True, True)):
        load(_NATIVE)(env, **options)
        return
    # These releases can neither start from a given state nor compare texts.
    require_version("torchrl", "0.2", feature="check_env_specs(tensordict=...)")
    with torch.random.fork_rng(devices=[], enabled="seed" in options):
        if "seed" in options:
            torch.manual_seed(options["seed"])
            env.set_seed(options["seed"])
        start = env.reset() if start is None else start.clone()
        rollout = env.rollout(3, tensordict=start, auto_reset=False, return_contiguous=False)
    for step in rollout.unbind(rollout.ndim - 1):
        _check_step(env, step, options["check_dtype"])


def _check_step(env: Any, step: Any, check_dtype: bool) -> None:
    both = _leaves(env.observation_spec) | _leaves(env.full_done_spec)
    after = both | _leaves(env.full_reward_spec)
    state = _leaves(env.state_spec)
    specs = state | both | _leaves(env.full_action_spec) | {("next", *path): spec for path, spec in after.items()}
    found = tree.paths(step) - {("next", *path) for path in state.keys() - after.keys()}
    if found != specs.keys():
        extra, missing = (list(map(as_key, sorted(each))) for each in (found - specs.keys(), specs.keys() - found))
        raise AssertionError(f"The keys of the specs and data do not match: {extra} have no spec, {missing} no data.")
    for path, spec in specs.items():
        if not _fits(spec, step.get(path), step.ndim - len(env.batch_size), check_dtype):
            raise AssertionError(f"spec check failed for {as_key(path)!r}: {step.get(path)} does not fit {spec}.")


def _fits(spec: Any, value: Any, extra_dims: int, check_dtype: bool) -> bool:
    is_tensor = isinstance(value, torch.Tensor)
    if isinstance(spec, NonTensor) or not is_tensor:
        return isinstance(spec, NonTensor) and not is_tensor
    shape = value.shape[extra_dims:]
    if len(shape) != len(spec.shape) or any(
        want not in (-1, have) for want, have in zip(spec.shape, shape, strict=True)
    ):
        return False
    return (value.dtype == spec.dtype or not check_dtype) and bool(spec.is_in(value.to(spec.dtype)))


def _leaves(composite: Any) -> dict[Path, Any]:
    return {as_path(key): spec for key, spec in composite.items(True, True) if spec is not None}
