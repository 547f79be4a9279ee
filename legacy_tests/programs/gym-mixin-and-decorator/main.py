import functools

import gym
import numpy as np
from gym.envs.classic_control import CartPoleEnv


def logged(method):
    @functools.wraps(method)
    def inner(self, *args, **kwargs):
        self.calls += 1
        return method(self, *args, **kwargs)
    return inner


class NoisyMixin:
    def reset(self):
        obs = super().reset()
        return obs + 1

    def step(self, action):
        obs, reward, done, info = super().step(action)
        return obs + 1, reward, done, info


class Noisy(NoisyMixin, CartPoleEnv):
    pass


class Counted(gym.Env):
    observation_space = gym.spaces.Discrete(5)
    action_space = gym.spaces.Discrete(2)
    calls = 0

    @logged
    def reset(self):
        self.s = 0
        return self.s

    @logged
    def step(self, action):
        self.s += 1
        return [self.s, 1.0, self.s == 3, {}]


for env in (Noisy(), Counted()):
    env = gym.wrappers.TimeLimit(env, 5)
    env.seed(0)
    print(np.round(env.reset(), 4).tolist())
    done = False
    while not done:
        o, r, done, i = env.step(0)
    print(np.round(o, 4).tolist(), i)
