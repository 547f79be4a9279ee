import gym
import numpy as np
from gym import spaces


class Tank(gym.Env):
    action_space = spaces.Box(low=0.0, high=4.0, shape=(1,), dtype=np.float32)
    observation_space = spaces.Box(low=0.0, high=99.0, shape=(1,), dtype=np.float32)

    def reset(self):
        self.level = 1.0
        return np.array([self.level], dtype=np.float32)

    def step(self, action):
        self.level += float(action[0])
        return np.array([self.level], dtype=np.float32), self.level, self.level > 9, {}


class NormalizedActions(gym.ActionWrapper):
    def _action(self, action):
        low, high = self.action_space.low, self.action_space.high
        return low + (action + 1.0) * 0.5 * (high - low)

    def _reverse_action(self, action):
        low, high = self.action_space.low, self.action_space.high
        return 2 * (action - low) / (high - low) - 1


class Halve(gym.ObservationWrapper):
    def _observation(self, observation):
        return observation / 2


class Cost(gym.RewardWrapper):
    def _reward(self, reward):
        return -reward


plant = NormalizedActions(Cost(Halve(Tank())))
print(plant.reset().tolist(), plant.reverse_action(np.array([3.0])).tolist())
full = False
while not full:
    level, cost, full, _ = plant.step(np.array([0.5]))
    print(level.tolist(), cost, full)
