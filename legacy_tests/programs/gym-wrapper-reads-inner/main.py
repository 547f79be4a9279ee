import gym
import numpy as np


class Shaped(gym.RewardWrapper):
    def reward(self, r):
        return r - abs(self.state[2]) / self.theta_threshold_radians


class Heavy(gym.Wrapper):
    def __init__(self, env, scale):
        gym.Wrapper.__init__(self, env)
        self.scale = scale
        self._max_episode_steps = env._max_episode_steps
        self.resets = 0

    def reset(self):
        self.resets += 1
        self.env.unwrapped.masspole *= self.scale
        return self.env.reset()

    def describe(self):
        return "%d resets" % self.resets


def build():
    env = gym.make("CartPole-v1")
    env = Heavy(env, 1.1)
    env = Shaped(env)
    return env


env = build()
env.seed(1)
env.reset()
print(["%.4f" % env.step(t % 2)[1] for t in range(4)])
print(env.describe(), hasattr(env, "gravity"), hasattr(env, "ale"), getattr(env, "tau", 1), env.reward_range)
if hasattr(env, "describe"):
    print("can describe")
