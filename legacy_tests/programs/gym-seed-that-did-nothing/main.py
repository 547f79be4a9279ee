import gym
import numpy as np


class Fixed(gym.Env):
    action_space = observation_space = gym.spaces.Discrete(1000)

    def __init__(self):
        self.np_random = np.random.RandomState(0)

    def reset(self):
        return self.np_random.randint(1000)

    def step(self, action):
        return 0, 0.0, False, {}


class Polite(gym.Env):
    action_space = observation_space = gym.spaces.Discrete(1000)

    def seed(self, seed=None):
        self.np_random = np.random.RandomState(seed)
        super().seed(seed)

    def reset(self):
        return self.np_random.randint(1000)

    def step(self, action):
        return 0, 0.0, False, {}


fixed, polite = Fixed(), Polite()
fixed.seed(5)
polite.seed(5)
print(fixed.reset(), polite.reset())
