"""What migrated gym code calls where gymnasium has no plain form."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.utils import seeding
from gymnasium.vector import VectorEnv

from rl_migrate.compat.gym.drawing import render_as
from rl_migrate.compat.gym.episodes import DropEpisodeInfo, EpisodeRecorder
from rl_migrate.compat.gym.layers import layers_of
from rl_migrate.compat.gym.old_infos import batched, ending_of, share_of
from rl_migrate.compat.gym.vector_infos import TIMEOUT, Info

__all__ = [
    "AutoResetWrapper",
    "DiscreteEnv",
    "DropEpisodeInfo",
    "EpisodeRecorder",
    "has_wrapper_attr",
    "new_step",
    "old_reset",
    "old_step",
    "old_vector_step",
    "render_as",
    "seed_env",
    "wrapper_attr",
]

_ENDINGS = ("final_obs", "final_observation", "final_info")


def old_step(result: Any) -> Any:
    """A step's five values as gym's four. Any other result passes through."""
    if not isinstance(result, tuple | list) or len(result) != 5:
        return result
    observation, reward, terminated, truncated, info = result
    if truncated:
        info[TIMEOUT] = not terminated
    # In this order, a `terminated` with one flag for each agent comes through whole.
    return observation, reward, truncated or terminated, info


def new_step(result: Any) -> Any:
    """A step's four values as gymnasium's five. Any other result passes through."""
    if not isinstance(result, tuple | list) or len(result) != 4:
        return result
    observation, reward, done, info = result
    # A `done` of another kind, such as one flag for each agent, stays whole.
    if isinstance(done, bool | np.bool_) and done and isinstance(info, dict) and info.get(TIMEOUT):
        return observation, reward, False, done, info
    return observation, reward, done, False, info


def old_reset(env: Any, *args: Any, **kwargs: Any) -> Any:
    """The first observation of a gymnasium env, or whatever another object's `reset` returns."""
    result = env.reset(*args, **kwargs)
    return result[0] if isinstance(env, gymnasium.Env | VectorEnv) else result


def seed_env(env: Any, seed: Any = None) -> Any:
    """gym's `env.seed(seed)`: it starts a new random stream, and neither resets nor draws."""
    if isinstance(env, VectorEnv):
        return _seed_vector(env.unwrapped, seed)
    for layer in layers_of(env):
        if hasattr(layer, "seed"):
            return layer.seed(seed)
    base = env.unwrapped
    base.np_random, used = seeding.np_random(seed)
    if hasattr(base, "seed_game"):  # Atari's emulator has a stream of its own, which it takes on loading a game
        base.seed_game(seed)
        base.load_game()
    return [used]


def wrapper_attr(env: Any, name: str, *default: Any) -> Any:
    """`getattr` as it was while wrappers passed on attributes. It serves vector envs and any other object too."""
    *wrappers, base = [env] if name.startswith("_") else layers_of(env)
    for wrapper in wrappers:
        with contextlib.suppress(AttributeError):
            return getattr(wrapper, name)
    return getattr(base, name, *default)


def has_wrapper_attr(env: Any, name: str) -> bool:
    """`hasattr`, in the same way."""
    missing = object()
    return wrapper_attr(env, name, missing) is not missing


def old_vector_step(result: Sequence[Any], layout: Literal["list", "dict", "final"]) -> tuple[Any, ...]:
    """The step of a vector env with same-step autoreset, as an earlier release gave it.

    `list` is gym up to 0.23 and `dict` is 0.24 and 0.25, both with four values. `final` is 0.26 to 0.29, with five.
    """
    if len(result) != 5:
        return tuple(result)
    observations, rewards, terminated, truncated, infos = result
    if not isinstance(terminated, np.ndarray):  # The same code may also step a single env.
        return tuple(result if layout == "final" else old_step(result))
    dones = terminated | truncated
    rest = {key: value for key, value in infos.items() if key.lstrip("_") not in _ENDINGS}
    if layout == "final":
        ends = [ending_of(infos, at) if done else {} for at, done in enumerate(dones)]
        return observations, rewards, terminated, truncated, {**rest, **batched(ends)}
    each_info = [share_of(rest, at) for at in range(len(dones))]
    for at in np.flatnonzero(dones).tolist():
        ending = ending_of(infos, at)
        info = {**ending["final_info"], "terminal_observation": ending["final_observation"]}
        # The top level holds what the reset said, and what a wrapper around the whole vector added.
        if "episode" in each_info[at]:
            info["episode"] = each_info[at]["episode"]
        if layout == "dict":
            info["final_observation"] = ending["final_observation"]
        if truncated[at]:
            info[TIMEOUT] = not terminated[at]
        each_info[at] = info
    if layout == "list":
        return observations, rewards, dones, each_info
    statistics = {key: rest[key] for key in ("episode", "_episode") if key in rest}
    return observations, rewards, dones, {**batched(each_info), **statistics}


class AutoResetWrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Resets in the step that ends an episode. gymnasium's `Autoreset` waits for the next one."""

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            ended = {"final_observation": observation, "final_info": info}
            observation, info = self.env.reset()
            info = {**info, **ended}
        return observation, reward, terminated, truncated, info


class DiscreteEnv(gymnasium.Env[Any, Any]):
    """gym's tabular env. `P[s][a]` lists `(probability, next_state, reward, done)`; `isd` weighs the starts."""

    def __init__(self, nS: int, nA: int, P: Any, isd: Any) -> None:
        self.nS, self.nA, self.P, self.isd = nS, nA, P, isd
        self.observation_space, self.action_space = Discrete(nS), Discrete(nA)
        self.s, self.lastaction = self._draw(isd), None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        self.s, self.lastaction = self._draw(self.isd), None
        return self.s, {}

    def step(self, action: Any) -> tuple[int, Any, bool, bool, Info]:
        outcomes = self.P[self.s][action]
        probability, self.s, reward, done = outcomes[self._draw([each[0] for each in outcomes])]
        self.lastaction = action
        return int(self.s), reward, done, False, {"prob": probability}

    def _draw(self, probabilities: Any) -> int:
        return int(np.argmax(np.cumsum(probabilities) > self.np_random.random()))


def _seed_vector(envs: Any, seed: Any) -> None:
    count = envs.num_envs
    seeds = [None] * count if seed is None else [seed + at for at in range(count)] if isinstance(seed, int) else seed
    if hasattr(envs, "envs"):
        for env, each in zip(envs.envs, seeds, strict=True):
            seed_env(env, each)
    else:
        envs.set_attr("np_random", [seeding.np_random(each)[0] for each in seeds])
