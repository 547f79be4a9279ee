import random

import gym
import numpy as np


def set_seed(seed, env=None):
    random.seed(seed)
    np.random.seed(seed)
    if env is not None:
        env.seed(seed)


class Walk(gym.Env):
    observation_space = gym.spaces.Box(-99, 99, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, seed=0):
        self.seed = seed
        self.rng = np.random.RandomState(seed)

    def reset(self):
        self.x = self.rng.randint(5) + self.seed
        return np.array([self.x], np.float32)

    def step(self, a):
        self.x += self.rng.randint(2)
        self.done = self.x > 8
        self.info = {}
        return np.array([self.x], np.float32), 0.0, self.done, self.info


env = gym.make("FrozenLake-v1")
env.reset()
set_seed(3, env)
print([int(env.step(1)[0]) for _ in range(3)])
cart = gym.make("CartPole-v1")
try:
    cart.seed(4)
except AttributeError:
    pass
if hasattr(cart, "seed"):
    cart.seed(5)
print("%.5f" % cart.reset()[0])
print(cart.seed(7))
w = Walk(2)
print(w.reset().tolist(), w.step(0)[0].tolist())
