"""Envs that hold another env without being wrappers, and one that only changes how a library env is drawn."""

import gym
from gym.envs.classic_control import MountainCarEnv


class Relay(gym.Env):
    def __init__(self, inner):
        self.inner = inner
        self.action_space, self.observation_space = inner.action_space, inner.observation_space

    def reset(self, **kwargs):
        return self.inner.reset(**kwargs)

    def step(self, action):
        return self.inner.step(action)


class Doubled(Relay):
    def step(self, action):
        observation, reward, done, info = super().step(action)
        return observation, 2 * reward, done, info


class Fined(Doubled):
    def step(self, action):
        observation, reward, over, info = Doubled.step(self, action)
        if over:
            reward -= 100
        return observation, reward, bool(over), info


class Mute(MountainCarEnv):
    def render(self, mode="human"):
        print("not drawn for", mode)


for env in (Doubled(gym.make("MountainCar-v0")), Fined(gym.make("MountainCar-v0"))):
    env.reset()
    total = 0
    for steps in range(1, 500):
        _, reward, done, info = env.step(1)
        total += reward
        if done:
            break
    print(steps, total, info.get("TimeLimit.truncated", False))

mute = Mute()
mute.reset()
print(mute.step(0)[1], mute.action_space.n)
mute.render()
