from abc import ABC, abstractmethod
from typing import Any, Dict, Tuple

import gym
import numpy as np
from gym import error, spaces, utils
from gym.utils import seeding


class Base(gym.Env, utils.EzPickle, ABC):
    metadata = {"render.modes": ["human"], "video.frames_per_second": 2}

    def __init__(self):
        utils.EzPickle.__init__(self)
        self.action_space = spaces.Discrete(2)
        self.observation_space = spaces.Box(-np.inf, np.inf, shape=(2,), dtype=np.float32)
        self.seed()

    def seed(self, seed=None):
        self.np_random, seed = seeding.np_random(seed)
        return [seed]

    @abstractmethod
    def reset(self) -> np.ndarray:
        """Start again."""

    @abstractmethod
    def step(self, action: int) -> Tuple[np.ndarray, float, bool, Dict[str, Any]]:
        raise NotImplementedError

    def render(self, mode="human", close=False):
        if close:
            return
        print("stock", self.left)
