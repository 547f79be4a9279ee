import gym
import numpy as np
from gym.core import ActionWrapper, ObservationWrapper, RewardWrapper
from gym.spaces import Box, Discrete


class WithClock(ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = Box(-np.inf, np.inf, (3,), np.float32)

    def reset(self):
        self.clock = 0
        return self.observation(self.env.reset())

    def observation(self, observation):
        self.clock += 1
        return np.append(observation, self.clock).astype(np.float32)


class Height(RewardWrapper):
    def reward(self, reward):
        return reward + float(self.state[0]) - self.min_position


class LeftRight(ActionWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.action_space = Discrete(2)

    def action(self, action):
        return 2 * action

    def reverse_action(self, action):
        return action // 2


climb = LeftRight(Height(WithClock(gym.make("MountainCar-v0"))))
climb.seed(27)
for pump in (True, False):
    x, done, score = climb.reset(), False, 0.0
    while not done and x[2] < 500:
        x, reward, done, _ = climb.step(int(pump and x[1] > 0))
        score += reward
    print(int(x[2]), climb.clock, "%.3f" % score, climb.reverse_action(2))
