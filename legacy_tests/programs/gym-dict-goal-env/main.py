import gym
import numpy as np
from gym import spaces
from gym.utils import seeding


class BitFlip(gym.GoalEnv):
    def __init__(self, n=4):
        self.n = n
        box = spaces.Box(0, 1, (n,), np.float32)
        self.observation_space = spaces.Dict(dict(observation=box, achieved_goal=box, desired_goal=box))
        self.action_space = spaces.Discrete(n)
        self.count = 0

    def compute_reward(self, achieved_goal, desired_goal, info):
        return -float((achieved_goal != desired_goal).any())

    def _obs(self):
        return dict(observation=self.bits.copy(), achieved_goal=self.bits.copy(), desired_goal=self.goal.copy())

    def reset(self):
        super().reset()
        self.count += 1
        self.bits = np.zeros(self.n, np.float32)
        self.goal = np.ones(self.n, np.float32)
        return self._obs()

    def step(self, a):
        self.bits[a] = 1 - self.bits[a]
        r = self.compute_reward(self.bits, self.goal, None)
        return self._obs(), r, r == 0, {"is_success": r == 0}


env = gym.wrappers.TimeLimit(BitFlip(), max_episode_steps=6)
for plan in ([0, 1, 2, 3], [0] * 6):
    goal = env.reset()["desired_goal"]
    for a in plan:
        o, r, d, i = env.step(a)
    print(r, bool(d), sorted(i.items()), env.compute_reward(o["achieved_goal"], goal, i))
