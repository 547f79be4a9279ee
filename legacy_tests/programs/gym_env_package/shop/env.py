import gym
import numpy as np
import pkg_resources


class Shop(gym.Env):
    def __init__(self, bits):
        self.action_space = gym.spaces.Box(0, 1, (1,))
        self.observation_space = gym.spaces.MultiBinary(bits)
        self.price = int(pkg_resources.resource_string("shop", "price.txt"))

    def reset(self):
        self.stock = np.zeros(2)
        return self.observation_space.sample()

    def step(self, action):
        self.stock[-1] += max(0, action)
        return self.observation_space.sample(), action[0] * 0.1, False, {}
