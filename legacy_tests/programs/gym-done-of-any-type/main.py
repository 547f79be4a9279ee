import gym
import numpy as np


class Race(gym.Env):
    action_space = gym.spaces.Discrete(2)
    observation_space = gym.spaces.Box(0, 100, (2,), np.float32)

    def reset(self):
        self.x = np.zeros(2, np.float32)
        return self.x.copy()

    def step(self, action):
        self.x += [2, 1]
        return self.x.copy(), 0.0, self.x[1] > 50, {"arrived": tuple(bool(x >= 2) for x in self.x)}


class FromInfo(gym.Wrapper):
    def step(self, action):
        obs, reward, done, info = self.env.step(action)
        return obs, reward, info["arrived"], info


class Compared(gym.Wrapper):
    def step(self, action):
        obs, reward, done, info = self.env.step(action)
        done = obs >= 4
        return obs, reward, done, info


class Either(gym.Wrapper):
    def step(self, action):
        obs, reward, done, info = self.env.step(action)
        return obs, reward, done or obs >= 4, info


class Mask(gym.Wrapper):
    def step(self, action):
        obs, reward, done, info = self.env.step(action)
        done = float(done)
        return obs, reward, done, info


class Fatal(gym.Wrapper):
    def step(self, action):
        obs, reward, done, info = self.env.step(action)
        if reward < -1:
            done = True
        return obs, reward, done, info


for wrapper in (gym.Wrapper, FromInfo, Compared, Either, Mask):
    env = Fatal(wrapper(gym.wrappers.TimeLimit(Race(), 3)))
    env.reset()
    for _ in range(3):
        obs, reward, done, info = env.step(0)
        print(wrapper.__name__, done, isinstance(done, (np.generic, np.ndarray)))
