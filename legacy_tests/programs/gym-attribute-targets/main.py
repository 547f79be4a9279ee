import gym
import numpy as np


class Sampler:
    def __init__(self, simulator, horizon):
        self.simulator = simulator
        self.horizon = horizon
        self.last = self.simulator.reset()
        self.finished = False

    def collect(self):
        states = np.zeros((self.horizon + 1, 2), dtype=np.float32)
        rewards = np.zeros(self.horizon)
        masks = np.zeros(self.horizon)
        extras = [None] * self.horizon
        states[0] = self.last
        for t in range(self.horizon):
            states[t + 1], rewards[t], masks[t], extras[t] = self.simulator.step(t % 3)
            if masks[t]:
                states[t + 1] = self.simulator.reset()
        self.last = states[-1]
        return states, rewards, masks

    def finish(self):
        steps = 0
        while not self.finished and steps < 500:
            self.last, self.reward, self.finished, self.extra = self.simulator.step(1)
            steps += 1
        return steps


car = gym.make("MountainCar-v0")
car.seed(13)
sampler = Sampler(car, 150)
for _ in range(3):
    states, rewards, masks = sampler.collect()
    print(np.flatnonzero(masks).tolist(), float(rewards.sum()), "%.5f" % states[-1, 0])
print(sampler.finish(), sampler.reward)
