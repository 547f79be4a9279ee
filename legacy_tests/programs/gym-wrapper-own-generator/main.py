import gym
from gym.utils import seeding


class Sticky(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.reward_range = env.reward_range
        self.last = 0
        self.seed()

    def seed(self, seed=None):
        self.np_random, seed = seeding.np_random(seed)
        return self.env.seed(seed)

    def step(self, action):
        if self.np_random.rand() > 0.25:
            self.last = action
        return self.env.step(self.last)


env = Sticky(gym.make("CartPole-v1"))
env.seed(3)
print(env.reward_range)
for _ in range(3):
    first, done, n = env.reset(), False, 0
    while not done:
        _, _, done, _ = env.step(n % 2)
        n += 1
    print("%.5f" % first[0], n)
