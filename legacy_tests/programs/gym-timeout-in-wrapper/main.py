import gym
import numpy as np


class TimeLimitMask(gym.Wrapper):
    def step(self, action):
        obs, rew, done, info = self.env.step(action)
        if done and self.env._max_episode_steps == self.env._elapsed_steps:
            info["bad_transition"] = True
        return obs, rew, done, info


class NeverDone(gym.Wrapper):
    def step(self, action):
        obs, rew, done, info = self.env.step(action)
        if done:
            obs = self.reset()
            info["restarted"] = True
        return obs, rew, False, info


class EndPenalty(gym.Wrapper):
    def step(self, action):
        obs, rew, done, info = self.env.step(action)
        if done and not info.get("TimeLimit.truncated"):
            rew -= 10
        done = done or obs[0] < -0.58
        return obs, rew, done, info


class Repeat(gym.Wrapper):
    def step(self, action):
        total, done, n = 0.0, False, 0
        while n < 3 and not done:
            obs, r, done, info = self.env.step(action)
            total += r
            n += 1
        return obs, total, done, info


for wrap in (TimeLimitMask, EndPenalty, Repeat):
    env = wrap(gym.make("MountainCar-v0"))
    env.seed(0)
    env.reset()
    for t in range(250):
        o, r, d, info = env.step(1)
        if d or info:
            print(wrap.__name__, t, r, bool(d), sorted(info.items()))
        if d:
            break
