import sys
from gym import GoalEnv
from gym.envs.toy_text.discrete import DiscreteEnv, categorical_sample
import gym.envs.toy_text.discrete


class G(GoalEnv):
    pass


class Two(gym.envs.toy_text.discrete.DiscreteEnv):
    def _render(self, mode="human", close=False):
        print(self.s, mode)


class One(DiscreteEnv):
    metadata = {"render.modes": ["ansi"]}

    def __init__(self):
        super().__init__(2, 1, {0: {0: [(1.0, 1, 0, True)]}}, [1, 0])

    def render(self, mode="ansi"):
        return mode + str(self.s)

    def step(self, a):
        s, r, d, i = super().step(a)
        return s, r + 1, d, i


env = One()
env.seed(1)
print(env.reset(), env.step(0), env.render(), categorical_sample([0, 1], env.np_random))
