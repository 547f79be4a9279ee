"""What migrated gym code calls where gymnasium has no plain form. It needs gymnasium 1.0 or later."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import VectorEnv

__all__ = ["AutoResetWrapper", "new_step", "old_reset", "old_step", "old_vector_step", "render_as", "seed_env"]

_TIMEOUT = "TimeLimit.truncated"
Info = dict[str, Any]


def old_step(result: Sequence[Any]) -> tuple[Any, ...]:
    """A step's five values as gym's four. Four values pass through."""
    if len(result) != 5:
        return tuple(result)
    observation, reward, terminated, truncated, info = result
    if truncated:
        info[_TIMEOUT] = not np.all(terminated)
    # In this order, a `terminated` with one flag for each agent comes through whole.
    return observation, reward, truncated or terminated, info


def new_step(result: Sequence[Any]) -> tuple[Any, ...]:
    """A step's four values as gymnasium's five. Five values pass through."""
    if len(result) != 4:
        return tuple(result)
    observation, reward, done, info = result
    timed_out = isinstance(info, dict) and bool(info.get(_TIMEOUT)) and bool(np.all(done))
    return observation, reward, False if timed_out else done, timed_out, info


def old_reset(env: Any, *args: Any, **kwargs: Any) -> Any:
    """The first observation of a gymnasium env, or whatever another object's `reset` returns."""
    result = env.reset(*args, **kwargs)
    return result[0] if isinstance(env, gymnasium.Env | VectorEnv) else result


def seed_env(env: Any, seed: Any = None) -> Any:
    """gym's `env.seed(seed)`: it starts a new random stream, and neither resets nor draws."""
    if isinstance(env, VectorEnv):
        return _seed_vector(env.unwrapped, seed)
    for layer in _layers(env):
        if hasattr(layer, "seed"):
            return layer.seed(seed)
    base = env.unwrapped
    base.np_random, used = seeding.np_random(seed)
    if hasattr(base, "seed_game"):  # Atari's emulator has a stream of its own, which it takes on loading a game
        base.seed_game(seed)
        base.load_game()
    return [used]


def render_as(env: Any, mode: str | None = "human", *args: Any, **kwargs: Any) -> Any:
    """gym's `env.render(mode)`: one frame in this mode, without making every step draw one."""
    if not isinstance(env, gymnasium.Env):
        return env.render(mode, *args, **kwargs)
    base = env.unwrapped
    # gymnasium's own wrappers take no arguments, and refuse a frame before the first reset.
    drawer = next((each for each in _layers(env) if not type(each).render.__module__.startswith("gymnasium.")), base)
    before, base.render_mode = base.render_mode, mode
    try:
        return drawer.render(mode, *args, **kwargs) if args else drawer.render(**kwargs)
    finally:
        base.render_mode = before


def old_vector_step(result: Sequence[Any], layout: Literal["list", "dict", "final"]) -> tuple[Any, ...]:
    """The step of a vector env with same-step autoreset, as an earlier release gave it.

    `list` is gym up to 0.23 and `dict` is 0.24 and 0.25, both with four values. `final` is 0.26 to 0.29, with five.
    """
    if len(result) != 5:
        return tuple(result)
    observations, rewards, terminated, truncated, infos = result
    dones, rest = (
        terminated | truncated,
        {key: value for key, value in infos.items() if not key.lstrip("_").startswith("final_")},
    )
    if layout == "final":
        ends = [
            {"final_observation": infos["final_obs"][at], "final_info": _one(infos["final_info"], at)} if done else {}
            for at, done in enumerate(dones)
        ]
        return observations, rewards, terminated, truncated, {**rest, **_batched(ends)}
    each_info = [_one(rest, at) for at in range(len(dones))]
    for at in np.flatnonzero(dones):
        # The top level holds what the reset said, and what a wrapper around the whole vector added.
        info = {
            **_one(infos["final_info"], at),
            **{key: value for key, value in each_info[at].items() if key == "episode"},
        }
        info["terminal_observation"] = infos["final_obs"][at]
        if layout == "dict":
            info["final_observation"] = infos["final_obs"][at]
        if truncated[at]:
            info[_TIMEOUT] = not terminated[at]
        each_info[at] = info
    if layout == "list":
        return observations, rewards, dones, each_info
    return (
        observations,
        rewards,
        dones,
        {**_batched(each_info), **{key: rest[key] for key in ("episode", "_episode") if key in rest}},
    )


class AutoResetWrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Resets in the step that ends an episode. gymnasium's `Autoreset` waits for the next one."""

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            ended = {"final_observation": observation, "final_info": info}
            observation, info = self.env.reset()
            info = {**info, **ended}
        return observation, reward, terminated, truncated, info


def _layers(env: Any) -> Iterator[Any]:
    yield env
    while isinstance(env, gymnasium.Wrapper):
        env = env.env
        yield env


def _seed_vector(envs: Any, seed: Any) -> None:
    count = envs.num_envs
    seeds = [None] * count if seed is None else [seed + at for at in range(count)] if isinstance(seed, int) else seed
    if hasattr(envs, "envs"):
        for env, each in zip(envs.envs, seeds, strict=True):
            seed_env(env, each)
    else:
        envs.set_attr("np_random", [seeding.np_random(each)[0] for each in seeds])


def _one(infos: Info, at: int) -> Info:
    """One env's share of a dict of arrays with masks."""
    present = {key: value for key, value in infos.items() if f"_{key}" in infos and infos[f"_{key}"][at]}
    return {
        key: _one(value, at)
        if isinstance(value, dict) and any(f"_{name}" in value for name in value)
        else _at(value, at)
        for key, value in present.items()
    }


def _at(value: Any, at: int) -> Any:
    if isinstance(value, dict):
        return {key: _at(each, at) for key, each in value.items()}
    return value[at].item() if isinstance(value[at], np.generic) else value[at]


def _batched(infos: Sequence[Info]) -> Info:
    """The old layout of a dict of arrays: numbers in arrays of their type, and all else, dicts too, as objects."""
    batch: Info = {}
    for at, info in enumerate(infos):
        for key, value in info.items():
            if key not in batch:
                is_number = isinstance(value, int | float | np.number | np.bool_) and not key.endswith("_observation")
                batch[key] = np.zeros(len(infos), type(value)) if is_number else np.full(len(infos), None)
                batch[f"_{key}"] = np.zeros(len(infos), bool)
            batch[key][at], batch[f"_{key}"][at] = value, True
    return batch
