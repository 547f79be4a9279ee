import gym
import numpy as np


class ProxyEnv(gym.Env):
    def __init__(self, wrapped_env):
        self._wrapped_env = wrapped_env
        self.action_space = wrapped_env.action_space
        self.observation_space = wrapped_env.observation_space

    def reset(self, **kwargs):
        return self._wrapped_env.reset(**kwargs)

    def step(self, action):
        return self._wrapped_env.step(action)

    def seed(self, seed=None):
        return self._wrapped_env.seed(seed)

    def render(self, *args, **kwargs):
        return self._wrapped_env.render(*args, **kwargs)

    def __getattr__(self, attr):
        if attr == "_wrapped_env":
            raise AttributeError()
        return getattr(self._wrapped_env, attr)


class Scaled(ProxyEnv):
    def step(self, action):
        wrapped_step = self._wrapped_env.step(action)
        next_obs, reward, done, info = wrapped_step
        return next_obs, reward * 2, done, info


env = Scaled(gym.make("MountainCar-v0"))
env.seed(4)
print(env.goal_position)
for _ in range(2):
    print("%.5f" % env.reset()[0])
    total, done = 0, False
    while not done:
        _, r, done, info = env.step(1)
        total += r
    print(total, info.get("TimeLimit.truncated", False))
lake = ProxyEnv(gym.make("FrozenLake-v1"))
lake.reset()
print(len(gym.wrappers.TimeLimit(lake, 5).render("ansi")))
