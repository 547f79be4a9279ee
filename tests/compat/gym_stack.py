"""The installed gym or gymnasium, and an env written as that release wants it."""

import numpy as np
import pytest

from rl_migrate.compat import has_version

NAME = "gymnasium" if has_version("gymnasium") else "gym"
gym = pytest.importorskip(NAME)


def before(release):
    return has_version(NAME, None, release)


class Walk(gym.Env):
    """Counts steps, and ends by itself at `end`. In the API of gym 0.21."""

    observation_space = gym.spaces.Box(0, 99, (1,), np.float32)
    action_space = gym.spaces.Discrete(2)
    metadata = {"render.modes": ["human", "ansi"], "render_modes": ["human", "ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(self, end=99):
        self.end, self.at, self.seeds, self.shown = end, 0, [], []

    def observe(self):
        return np.array([self.at], np.float32)

    def seed(self, seed=None):
        self.seeds.append(seed)

    def reset(self):
        self.at = 0
        return self.observe()

    def step(self, action):
        self.at += 1
        return self.observe(), 1.0, self.at >= self.end, {"at": self.at, "deep": {"half": self.at / 2}}

    def render(self, mode="human"):
        return self.shown.append(self.at) if mode == "human" else f"at {self.at}"


class Walk22(Walk):
    def reset(self, *, seed=None, return_info=False, options=None):
        self.at = (options or {}).get("start", 0)
        self.seeds += [] if seed is None else [seed]
        return (self.observe(), {"fresh": True}) if return_info else self.observe()


class Walk26(Walk22):
    def __init__(self, end=99, render_mode=None):
        super().__init__(end)
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        result = super().reset(seed=seed, options=options, return_info=True)
        gym.Env.reset(self, seed=seed)
        self.show()
        return result

    def step(self, action):
        observation, reward, done, info = super().step(action)
        self.show()
        return observation, reward, done, False, info

    def show(self):
        if self.render_mode == "human":
            self.render()

    def render(self):
        return super().render(self.render_mode) if self.render_mode else None


Native = Walk if before("0.22") else Walk22 if before("0.26") else Walk26
RESET_INFO = {} if before("0.22") else {"fresh": True}
gym.envs.register(id="Walk-v0", entry_point=Native, max_episode_steps=3)
gym.envs.register(id="EndlessWalk-v0", entry_point=Native)
gym.envs.register(id="OldWalk-v0", entry_point=Walk, max_episode_steps=3)
