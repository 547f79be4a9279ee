# mypy: disable-error-code="override, assignment, misc, type-arg"
"""Wrappers that keep running figures, of one env or of a vector of them."""

from __future__ import annotations

import time
from collections import deque
from typing import Any

import numpy as np

from rl_migrate.shims.gym._core import Wrapper
from rl_migrate.shims.gym._steps import ended


def update_mean_var_count_from_moments(
    mean: Any, var: Any, count: Any, batch_mean: Any, batch_var: Any, batch_count: Any
) -> Any:
    """Chan's formula, in the order of operations that gives gym's last digits."""
    gap, total = batch_mean - mean, count + batch_count
    squares = var * count + batch_var * batch_count + np.square(gap) * count * batch_count / total
    return mean + gap * batch_count / total, squares / total, total


class RunningMeanStd:
    def __init__(self, epsilon: float = 1e-4, shape: Any = ()) -> None:
        self.mean, self.var, self.count = np.zeros(shape), np.ones(shape), epsilon

    def update(self, x: Any) -> None:
        self.update_from_moments(np.mean(x, 0), np.var(x, 0), len(x))

    def update_from_moments(self, batch_mean: Any, batch_var: Any, batch_count: Any) -> None:
        before = self.mean, self.var, self.count
        self.mean, self.var, self.count = update_mean_var_count_from_moments(
            *before, batch_mean, batch_var, batch_count
        )


class _OfOneOrMany(Wrapper):
    def __init__(self, env: Any, new_step_api: bool) -> None:
        super().__init__(env, new_step_api)
        self.num_envs, self.is_vector_env = getattr(env, "num_envs", 1), getattr(env, "is_vector_env", False)

    def _normalized(self, value: Any) -> Any:
        return self.normalize(value) if self.is_vector_env else self.normalize(np.array([value]))[0]


class NormalizeObservation(_OfOneOrMany):
    def __init__(self, env: Any, epsilon: float = 1e-8, new_step_api: bool = False) -> None:
        super().__init__(env, new_step_api)
        space = self.single_observation_space if self.is_vector_env else self.observation_space
        self.obs_rms, self.epsilon = RunningMeanStd(shape=space.shape), epsilon

    def reset(self, **kwargs: Any) -> Any:
        return self._map_reset(self._normalized, kwargs)

    def step(self, action: Any) -> Any:
        observation, *rest = super().step(action)
        return self._normalized(observation), *rest

    def normalize(self, obs: Any) -> Any:
        self.obs_rms.update(obs)
        spread = np.sqrt(self.obs_rms.var + self.epsilon)
        return (obs - self.obs_rms.mean) / spread


class NormalizeReward(_OfOneOrMany):
    def __init__(self, env: Any, gamma: float = 0.99, epsilon: float = 1e-8, new_step_api: bool = False) -> None:
        super().__init__(env, new_step_api)
        self.gamma, self.epsilon = gamma, epsilon
        self.return_rms, self.returns = RunningMeanStd(), np.zeros(self.num_envs)

    def step(self, action: Any) -> Any:
        observation, reward, *rest = result = super().step(action)
        self.returns = self.returns * self.gamma + reward
        reward = self._normalized(reward)
        self.returns = np.where(ended(result), 0.0, self.returns)
        return observation, reward, *rest

    def normalize(self, rews: Any) -> Any:
        self.return_rms.update(self.returns)
        return rews / float(np.sqrt(self.return_rms.var + self.epsilon))  # As in numpy 1, float32 stays float32.


class RecordEpisodeStatistics(_OfOneOrMany):
    def __init__(self, env: Any, deque_size: int = 100, new_step_api: bool = False) -> None:
        super().__init__(env, new_step_api)
        self.t0, self.episode_count = time.perf_counter(), 0
        self.return_queue: deque[Any] = deque(maxlen=deque_size)
        self.length_queue: deque[Any] = deque(maxlen=deque_size)
        self._clear()

    def reset(self, **kwargs: Any) -> Any:
        result = super().reset(**kwargs)
        self._clear()
        return result

    def step(self, action: Any) -> Any:
        *values, info = result = super().step(action)
        # numpy 1 rounded a lone float64 before it added it.
        self.episode_returns += values[1] if np.ndim(values[1]) else np.float32(values[1])
        self.episode_lengths += 1
        if self._gym_series < 19:
            self.episode_return += np.float64(values[1]) if isinstance(values[1], np.floating) else values[1]
            self.episode_length += 1
        done = ended(result)
        if not self.is_vector_env:
            return *values, {**info, "episode": self._finish(0)} if done else info
        info = list(info) if isinstance(info, tuple) else info
        for at in np.flatnonzero(done):
            episode = self._finish(at)
            if isinstance(info, list):
                info[at] = {**info[at], "episode": episode}
                continue
            info.setdefault("_episode", np.zeros(self.num_envs, bool))[at] = True
            for key, value in episode.items():
                info.setdefault("episode", {}).setdefault(key, np.zeros(self.num_envs))[at] = value
        if self._gym_series >= 26:  # gym gave these two as lists.
            values[2:] = map(list, values[2:])
        return *values, tuple(info) if isinstance(info, list) and self._gym_series == 23 else info

    def _clear(self) -> None:
        self.episode_returns = np.zeros(self.num_envs, np.float32)
        if self._gym_series < 19:
            self.episode_return: Any = 0.0
            self.episode_length = 0
        self.episode_lengths = np.zeros(self.num_envs, np.int32)

    def _finish(self, at: Any) -> dict[str, Any]:
        total, length = self.episode_returns[at], self.episode_lengths[at]
        if self._gym_series < 19:
            total, length = self.episode_return, self.episode_length
            self.episode_return, self.episode_length = 0.0, 0
        self.episode_returns[at] = self.episode_lengths[at] = 0
        self.return_queue.append(total)
        self.length_queue.append(length)
        self.episode_count += 1
        return {"r": total, "l": length, "t": round(time.perf_counter() - self.t0, 6)}
