"""Rewards are divided by a running spread, which makes each an array of one element, and logged by episode."""
import numpy as np


class Spread:
    def __init__(self, size):
        self.squares = np.zeros(size)
        self.count = 0

    def __call__(self, reward):
        self.count += 1
        self.squares = self.squares + reward * reward
        return reward / (np.sqrt(self.squares / self.count) + 1e-8)


class Log:
    def __init__(self, episodes, steps):
        self.table = None
        self.episode = 0
        self.clear(episodes, steps)

    def clear(self, episodes, steps):
        self.table = {"raw": np.zeros([episodes, steps]), "scaled": np.zeros([episodes, steps])}

    def add(self, step, raw, scaled):
        self.table["raw"][self.episode][step] = raw
        self.table["scaled"][self.episode][step] = scaled


generator = np.random.RandomState(0)
spread, log = Spread(1), Log(2, 4)
for _ in range(2):
    for step in range(4):
        reward = float(generator.randint(1, 9))
        log.add(step, reward, spread(reward))
    log.episode += 1
for name, rows in log.table.items():
    print(name, np.round(rows, 5).tolist())
