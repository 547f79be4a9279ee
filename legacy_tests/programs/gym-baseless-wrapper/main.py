import gym
import numpy as np


class History(object):
    def __init__(self, name, length, seed):
        self._inner = gym.make(name)
        self._inner.seed(seed)
        self.length = length

    def __getattr__(self, name):
        return getattr(self._inner, name)

    def reset(self):
        self.frames = [self._inner.reset()] * self.length
        return np.concatenate(self.frames)

    def step(self, action):
        frame, reward, done, info = self._inner.step(action)
        self.frames = self.frames[1:] + [frame]
        return np.concatenate(self.frames), reward, done, info


env = History("MountainCar-v0", 3, seed=21)
print(int(env.action_space.n), env.spec.id, env.goal_position)
for _ in range(2):
    stacked, done, t = env.reset(), False, 0
    while not done and t < 500:
        stacked, reward, done, info = env.step(2)
        t += 1
    print(stacked.shape, t, "%.5f" % stacked[0], info.get("TimeLimit.truncated", False))
