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
        return self.x.copy(), 0.0, False, {}


class Endless(gym.Wrapper):
    def step(self, action):
        obs, reward, done, info = self.env.step(action)
        if done:
            obs, done = self.env.reset(), False
        return obs, reward, done, info


class Silent(gym.Wrapper):
    def step(self, action):
        obs, reward, done, _ = self.env.step(action)
        return obs, reward, done, {}


class Fenced(gym.Wrapper):
    def step(self, action):
        obs, reward, done, info = self.env.step(action)
        return obs, reward, done or obs[1] > 2, info


class Repeated(gym.Wrapper):
    def step(self, action):
        obs, total, done, info = None, 0.0, False, {}
        for _ in range(1):
            obs, reward, done, info = self.env.step(action)
            total += reward
        return obs, total, done, info


for wrapper in (Endless, Silent, Fenced, Repeated):
    env = wrapper(gym.wrappers.TimeLimit(Race(), 3))
    env.reset()
    for _ in range(3):
        obs, reward, done, info = env.step(0)
        print(wrapper.__name__, bool(done), info.get("TimeLimit.truncated", False))
