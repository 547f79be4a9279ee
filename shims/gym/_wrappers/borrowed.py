# mypy: disable-error-code="override, assignment, misc, type-arg"
"""Wrappers and tools for which gymnasium's own do the work."""

from __future__ import annotations

import importlib
from typing import Any

import gymnasium
import numpy as np

from rl_migrate.compat import legacy_gym
from rl_migrate.compat.catalogue.gym import helper_for, table
from rl_migrate.compat.catalogue.storage import version
from rl_migrate.compat.legacy_gym import old_step
from rl_migrate.shims.gym import _release
from rl_migrate.shims.gym._adapters import to_gymnasium
from rl_migrate.shims.gym._core import Wrapper
from rl_migrate.shims.gym._space_tools import old_space


class _Borrowed(Wrapper):
    def __init__(self, env: Any, *args: Any, new_step_api: bool = False, **kwargs: Any) -> None:
        super().__init__(env, new_step_api)
        until = table("kept_wrappers").get(self._name, {}).get("until")
        if until and (series := version(f"0.{self._gym_series}")) < version(until):
            worker = getattr(legacy_gym, helper_for(self._name, series, f"=={_release.current().version}"))
        else:
            worker = getattr(gymnasium.wrappers, self._name)
        self._worker = worker(to_gymnasium(self.env), *args, **kwargs)
        self.observation_space, self.render_mode = old_space(self._worker.observation_space), self._worker.render_mode

    def __getattr__(self, name: str) -> Any:
        own = vars(vars(self)["_worker"]) if "_worker" in vars(self) else {}
        return own[name] if name in own and not name.startswith("_") else super().__getattr__(name)

    def reset(self, *, seed: Any = None, return_info: bool = False, options: Any = None) -> Any:
        result = self._worker.reset(seed=seed, options=options)
        return result if return_info or self._gym_series >= 26 else result[0]

    def step(self, action: Any) -> Any:
        result = self._worker.step(action)
        return old_step(result) if self._gym_series < 25 else self._in_own_form(result)

    def close(self) -> Any:
        return self._worker.close()


class AtariPreprocessing(_Borrowed):
    _name = "AtariPreprocessing"

    def __init__(self, env: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(env, *args, **kwargs)
        self.ale, self.screen_size = self.unwrapped.ale, self.observation_space.shape[0]

    def reset(self, *, seed: Any = None, **kwargs: Any) -> Any:
        # The number of idle steps at the start comes from the game's own stream.
        if seed is not None:
            self.env.seed(seed)
        self._worker.env.np_random = self.unwrapped.np_random
        return super().reset(**kwargs)


class HumanRendering(_Borrowed):
    _name = "HumanRendering"

    def render(self, *args: Any, **kwargs: Any) -> Any:
        return self._worker.render()


class RenderCollection(_Borrowed):
    _name = "RenderCollection"

    def render(self, *args: Any, **kwargs: Any) -> Any:
        return self._worker.render()


def play(env: Any, *args: Any, **kwargs: Any) -> None:
    importlib.import_module("gymnasium.utils.play").play(to_gymnasium(env, "rgb_array"), *args, **kwargs)


def check_env(env: Any, warn: bool | None = None, skip_render_check: bool = True) -> None:
    """The spaces, and one reset and step. gymnasium's checker would refuse envs that gym's passed."""
    for name in ("observation_space", "action_space"):
        assert isinstance(getattr(env, name, None), gymnasium.Space), f"The {name} must inherit from gym.spaces"
    modern = to_gymnasium(env)
    first, _ = modern.reset()
    assert first in env.observation_space, "The observation returned by `reset()` is not in the observation space"
    result = modern.step(env.action_space.sample())
    assert len(result) == 5, "`step()` returns the observation, the reward, whether the episode ended, and the info"
    observation, reward, terminated, _, info = result
    assert observation in env.observation_space, "The observation returned by `step()` is not in the observation space"
    assert isinstance(reward, int | float | np.number), "The reward returned by `step()` must be a number"
    assert isinstance(terminated, bool | np.bool_), "The `done` signal must be a boolean"
    assert isinstance(info, dict), "The `info` returned by `step()` must be a dictionary"
    if not skip_render_check:
        for mode in modern.metadata["render_modes"]:
            to_gymnasium(env, mode).render()
