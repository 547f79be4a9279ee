import gym
import numpy as np


class Sticky(gym.Wrapper):
    def reset(self, **kwargs):
        self.previous = 0
        return self.env.reset(**kwargs)

    def step(self, action):
        if self.np_random.random() > 0.25:
            self.previous = action
        obs, reward, terminated, truncated, info = self.env.step(self.previous)
        assert isinstance(terminated, (bool, np.bool8))
        return obs, reward, terminated, truncated, info


def play(task, seed=None):
    obs = task.reset(seed=seed)[0]
    for t in range(1, 500):
        result = task.step(int(obs[2] + 0.3 * obs[3] > 0))
        obs = result[0]
        if result[2] or result[3]:
            return t, bool(result[3]), round(float(obs[0]), 5), result[4]


sticky = Sticky(gym.make("CartPole-v1", max_episode_steps=40))
print(play(sticky, seed=2), play(sticky), sticky.force_mag)
obs, info = sticky.reset()
print("%.5f" % obs[0], info)

lake = gym.make("FrozenLake-v1", render_mode="ansi")
lake.reset(seed=0)
print([int(lake.step(3)[0]) for _ in range(8)], len(lake.render().splitlines()))
