import random

import gym
import numpy as np


def set_seeds(seed, *simulators):
    random.seed(seed)
    np.random.seed(seed)
    for rank, simulator in enumerate(simulators):
        simulator.seed(seed + rank)
        simulator.action_space.seed(seed + rank)


class Trainer:
    def __init__(self, name, seed):
        self.train_task = gym.make(name)
        self.test_task = gym.make(name)
        self.probe = gym.make(name)
        self.probe.seed(2**31 - 1 - seed)
        set_seeds(seed, self.train_task, self.test_task)

    def run(self, testing):
        task = self.test_task if testing else self.train_task
        start = task.reset()
        length, done = 0, False
        while not done:
            _, _, done, _ = task.step(task.action_space.sample())
            length += 1
        return length, round(float(start[0]), 5)


trainer = Trainer("CartPole-v1", 12)
for epoch in range(3):
    print(trainer.run(False), trainer.run(True), "%.5f" % trainer.probe.reset()[0])
