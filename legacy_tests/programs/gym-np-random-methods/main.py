import gym
import numpy as np
from gym.utils import seeding


class Forage(gym.Env):
    action_space = gym.spaces.Discrete(2)
    observation_space = gym.spaces.Box(-np.inf, np.inf, (2,), np.float64)

    def __init__(self, seed=1337):
        self.seed(seed)
        self.reset()

    def seed(self, seed=None):
        self.np_random, seed = seeding.np_random(seed)
        self.weather, _ = seeding.np_random(seed + 1)
        return [seed]

    def _place(self, rng):
        return rng.randint(0, 10, size=2) + rng.rand(2)

    def reset(self):
        self.berries = self._place(self.np_random)
        self.days = self.np_random.randint(low=2, high=6)
        return self.berries.copy()

    def step(self, action):
        self.berries += 0.1 * self.np_random.randn(2) + self.weather.randn()
        self.days -= 1
        luck = self.np_random.rand() + self.np_random.rand(2, 3).sum() + self.np_random.choice([0, 10])
        return self.berries.copy(), float(luck), bool(self.days == 0), {}


field = Forage()
print("%.4f" % field.berries[0], int(field.days))
for episode in range(4):
    if episode == 2:
        print(field.seed(3))
    start, done, total = field.reset(), False, 0.0
    while not done:
        berries, reward, done, _ = field.step(0)
        total += reward
    print("%.4f %.4f %.4f" % (start[0], berries[1], total))
