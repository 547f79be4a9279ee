"""gymnasium wrappers that end episodes, and keep account of them, as gym's did."""

import math
import sys
from pathlib import Path
from typing import Any

import gymnasium

from rl_migrate.compat.runtime.drawing import render_as


class AutoResetWrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Resets in the step that ends an episode. gymnasium's `Autoreset` waits for the next one."""

    _keys = ("final_observation", "final_info")

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            ended = {self._keys[0]: observation, self._keys[1]: info}
            observation, info = self.env.reset()
            info = {**info, **ended}
        return observation, reward, terminated, truncated, info


class TerminalAutoReset(AutoResetWrapper):
    """The same with the keys of gym 0.24."""

    _keys = ("terminal_observation", "terminal_info")


def old_time_limit(env: Any, max_episode_steps: Any = None) -> Any:
    """A `TimeLimit` from what gym's took: any number, or None for the limit of the env's spec."""
    steps = env.spec.max_episode_steps if max_episode_steps is None else max_episode_steps
    return gymnasium.wrappers.TimeLimit(env, max(math.ceil(min(float(steps), sys.maxsize)), 1))


class DropEpisodeInfo(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Goes inside a `RecordEpisodeStatistics`. gym's replaced an `info["episode"]`, and gymnasium's fails on one."""

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            info = {key: value for key, value in info.items() if key != "episode"}
        return observation, reward, terminated, truncated, info


class EpisodeRecorder(gymnasium.Wrapper[Any, Any, Any, Any]):
    """gym's `Monitor` without its JSON files, which were all that its further arguments were about."""

    def __init__(
        self,
        env: Any,
        directory: Any,
        video_callable: Any = None,
        *_positional: Any,
        **_keywords: Any,
    ) -> None:
        super().__init__(env)
        self.directory, self.episode_id = str(Path(directory).absolute()), 0
        self.video_callable = _on_cubes if video_callable is None else video_callable
        self._returns: Any = []
        self._lengths: Any = []
        self._frames: Any = []
        self._return: Any = 0
        self._length = self._steps = 0
        Path(directory).mkdir(parents=True, exist_ok=True)

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        self._save_video()
        result = self.env.reset(seed=seed, options=options)
        self._return = self._length = 0
        can_draw = "rgb_array" in self.metadata.get("render_modes", ())
        if self.video_callable and self.video_callable(self.episode_id) and can_draw:
            self._frames.append(render_as(self.env, "rgb_array"))
        self.episode_id += 1
        return result

    def step(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._return, self._length, self._steps = self._return + reward, self._length + 1, self._steps + 1
        if self._frames:
            self._frames.append(render_as(self.env, "rgb_array"))
        if terminated or truncated:
            self._returns.append(float(self._return))
            self._lengths.append(self._length)
            self._save_video()
        return observation, reward, terminated, truncated, info

    def close(self) -> None:
        self._save_video()
        self.env.close()

    def get_episode_rewards(self) -> Any:
        return self._returns

    def get_episode_lengths(self) -> Any:
        return self._lengths

    def get_total_steps(self) -> int:
        return self._steps

    def _save_video(self) -> None:
        frames, self._frames = [frame for frame in self._frames if frame is not None], []
        if frames:
            from gymnasium.utils.save_video import save_video  # It needs moviepy.

            rate = self.metadata.get("render_fps", 30)
            save_video(frames, self.directory, lambda _: True, episode_index=self.episode_id - 1, fps=rate)


def _on_cubes(episode: int) -> bool:
    return round(episode ** (1 / 3)) ** 3 == episode if episode < 1000 else episode % 1000 == 0
