import gym
import numpy as np
from gym.envs.classic_control.cartpole import CartPoleEnv


class WindyPole(CartPoleEnv):
    def __init__(self, wind):
        super().__init__()
        self.wind = wind

    def reset(self, **kwargs):
        observation = super().reset(**kwargs)
        self.gust = self.wind * self.np_random.uniform(0.5, 1.5)
        return observation

    def step(self, action):
        x, speed, angle, spin = self.state
        self.state = (x, speed, angle, spin + self.gust)
        observation, _, fell, info = super().step(action)
        return observation, float(np.cos(float(observation[2]))), fell, info


for wind in (0.0, 0.4):
    pole = gym.wrappers.TimeLimit(WindyPole(wind), 60)
    pole.seed(10)
    for _ in range(2):
        o, score, done = pole.reset(), 0.0, False
        while not done:
            o, reward, done, info = pole.step(int(o[2] + 0.3 * o[3] > 0))
            score += reward
        print("%.4f %.4f" % (pole.gust, score), info.get("TimeLimit.truncated", False))
