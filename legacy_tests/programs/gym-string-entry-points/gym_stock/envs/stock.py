import gym
from gym import error, spaces, utils
from gym.utils import seeding


class StockEnv(gym.Env):
    metadata = {"render.modes": []}

    def __init__(self, capacity=12, demand=4):
        self.capacity, self.demand = capacity, demand
        self.action_space = spaces.Discrete(5)
        self.observation_space = spaces.Discrete(capacity + 1)
        self.seed()

    def seed(self, seed=None):
        self.np_random, seed = seeding.np_random(seed)
        return [seed]

    def reset(self):
        self.level = int(self.np_random.randint(self.capacity // 2, self.capacity))
        return self.level

    def step(self, order):
        sold = min(self.level + order, int(self.np_random.randint(self.demand)))
        self.level = min(self.capacity, self.level + order - sold)
        return self.level, 2.0 * sold - order, self.level == 0, {}
