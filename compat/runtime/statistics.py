"""The wrappers that keep running figures, of one env or of a vector of them, as they were before gymnasium 1.0."""

import time
from collections import deque
from typing import Any

import gymnasium
import numpy as np


class NormalizeObservation(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Computes in float64, and keeps the env's space. gymnasium's computes in float32."""

    def __init__(self, env: Any, epsilon: float = 1e-8) -> None:
        super().__init__(env)
        self.num_envs, self.is_vector_env = getattr(env, "num_envs", 1), getattr(env, "is_vector_env", False)
        space = env.single_observation_space if self.is_vector_env else env.observation_space
        self.obs_rms, self.epsilon = gymnasium.wrappers.utils.RunningMeanStd(shape=space.shape), epsilon

    def reset(self, **kwargs: Any) -> Any:
        observation, info = self.env.reset(**kwargs)
        return self._normalized(observation), info

    def step(self, action: Any) -> Any:
        observation, *rest = self.env.step(action)
        return (self._normalized(observation), *rest)

    def normalize(self, obs: Any) -> Any:
        self.obs_rms.update(obs)
        return (obs - self.obs_rms.mean) / np.sqrt(self.obs_rms.var + self.epsilon)

    def _normalized(self, value: Any) -> Any:
        return self.normalize(value) if self.is_vector_env else self.normalize(np.array([value]))[0]


class NormalizeReward(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Clears its running return after the last reward of an episode. gymnasium's does so before that reward."""

    def __init__(self, env: Any, gamma: float = 0.99, epsilon: float = 1e-8) -> None:
        super().__init__(env)
        self.num_envs, self.is_vector_env = getattr(env, "num_envs", 1), getattr(env, "is_vector_env", False)
        self.return_rms = gymnasium.wrappers.utils.RunningMeanStd()
        self.returns, self.gamma, self.epsilon = np.zeros(self.num_envs), gamma, epsilon

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        rewards = self._scaled(reward if self.is_vector_env else np.array([reward]), terminated, truncated)
        return observation, rewards if self.is_vector_env else rewards[0], terminated, truncated, info

    def normalize(self, rews: Any) -> Any:
        self.return_rms.update(self.returns)
        return rews / float(np.sqrt(self.return_rms.var + self.epsilon))  # As in numpy 1, float32 stays float32.

    def _scaled(self, rewards: Any, terminated: Any, truncated: Any) -> Any:
        self.returns = self.returns * self.gamma + rewards
        rewards = self.normalize(rewards)
        self.returns[np.logical_or(terminated, truncated)] = 0.0
        return rewards


class NormalizeRewardToTermination(NormalizeReward):
    """gymnasium 0.29's `NormalizeReward`, whose running return went on through a time limit, also in a vector env."""

    def _scaled(self, rewards: Any, terminated: Any, truncated: Any) -> Any:
        self.returns = self.returns * self.gamma * (1 - terminated) + rewards
        return self.normalize(rewards)


class PlainEpisodeStatistics(gymnasium.Wrapper[Any, Any, Any, Any]):
    """gym 0.18's `RecordEpisodeStatistics`. Its `t` is the time since it was made, and not that of one episode."""

    def __init__(self, env: Any, deque_size: int = 100) -> None:
        super().__init__(env)
        self.t0, self.episode_length = time.time(), 0
        self.episode_return: Any = 0.0
        self.return_queue: Any = deque(maxlen=deque_size)
        self.length_queue: Any = deque(maxlen=deque_size)

    def reset(self, **kwargs: Any) -> Any:
        self.episode_return, self.episode_length = 0.0, 0
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Any:
        _, reward, terminated, truncated, info = result = self.env.step(action)
        self.episode_return += np.float64(reward) if isinstance(reward, np.floating) else reward  # As in numpy 1.
        self.episode_length += 1
        if terminated or truncated:
            info["episode"] = {"r": self.episode_return, "l": self.episode_length, "t": round(time.time() - self.t0, 6)}
            self.return_queue.append(self.episode_return)
            self.length_queue.append(self.episode_length)
            self.episode_return, self.episode_length = 0.0, 0
        return result


class RecordEpisodeStatistics(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Sums in float32, and its `t` is the time since it was made. gymnasium's `t` is that of one episode."""

    def __init__(self, env: Any, deque_size: int = 100) -> None:
        super().__init__(env)
        self.num_envs, self.is_vector_env = getattr(env, "num_envs", 1), getattr(env, "is_vector_env", False)
        self.t0, self.episode_count = time.perf_counter(), 0
        self.episode_returns = np.zeros(self.num_envs, np.float32)
        self.episode_lengths = np.zeros(self.num_envs, np.int32)
        self.return_queue: Any = deque(maxlen=deque_size)
        self.length_queue: Any = deque(maxlen=deque_size)

    def reset(self, **kwargs: Any) -> Any:
        self.episode_returns = np.zeros(self.num_envs, np.float32)
        self.episode_lengths = np.zeros(self.num_envs, np.int32)
        return self.env.reset(**kwargs)

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        addend: Any = reward  # numpy 1 rounded a lone float64 before it added it.
        self.episode_returns += addend if np.ndim(addend) else np.float32(addend)
        self.episode_lengths += 1
        ended = np.atleast_1d(np.logical_or(terminated, truncated))
        if ended.any():
            info = {**info, "episode": self._record(ended), **({"_episode": ended} if self.is_vector_env else {})}
            self.return_queue.extend(self._queued(self.episode_returns[ended]))
            self.length_queue.extend(self._queued(self.episode_lengths[ended]))
            self.episode_count += int(ended.sum())
            self.episode_returns[ended] = self.episode_lengths[ended] = 0
        return observation, reward, terminated, truncated, info

    def _queued(self, values: Any) -> Any:
        return values

    def _record(self, ended: Any) -> Any:
        seconds = round(time.perf_counter() - self.t0, 6)
        if not self.is_vector_env:
            return {"r": self.episode_returns[0], "l": self.episode_lengths[0], "t": seconds}
        values = {"r": self.episode_returns, "l": self.episode_lengths, "t": seconds}
        return {key: np.where(ended, np.asarray(value, float), 0.0) for key, value in values.items()}


class ArrayEpisodeStatistics(RecordEpisodeStatistics):
    """gymnasium 0.29's `RecordEpisodeStatistics`, which gave arrays for a single env too."""

    def reset(self, **kwargs: Any) -> Any:
        self.episode_start_times = np.full(self.num_envs, time.perf_counter(), np.float32)
        return super().reset(**kwargs)

    def _queued(self, values: Any) -> Any:
        return values if self.is_vector_env else [values]

    def _record(self, ended: Any) -> Any:
        seconds = np.round(time.perf_counter() - self.episode_start_times, 6)
        self.episode_start_times[ended] = time.perf_counter()
        values = {"r": self.episode_returns, "l": self.episode_lengths, "t": seconds}
        return {key: np.where(ended, value, 0) for key, value in values.items()}
