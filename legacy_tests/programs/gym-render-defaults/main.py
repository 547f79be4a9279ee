"""Which mode a plain `render()` meant, and classes that cannot simply be given `render_mode`."""

import dataclasses

import gym
import numpy as np


class Base(gym.Env):
    action_space = observation_space = gym.spaces.Discrete(2)

    def __init__(self):
        self.size = 1

    def reset(self):
        return 0


class Board(Base):
    metadata = {"render.modes": ["human", "ansi"]}

    def render(self, mode="ansi"):
        return mode


@dataclasses.dataclass
class Sized(gym.Env):
    size: int = 2

    def render(self, mode="human"):
        return mode * self.size


class Styled(gym.Env):
    def __init__(self, **options):
        self.style = options.get("render_mode", "plain")

    def render(self, mode="human"):
        return mode, self.style


class Named(gym.Wrapper):
    def render(self, how="human"):
        return how


class Noisy(gym.Wrapper):
    def seed(self, seed=None):
        self.np_random = np.random.RandomState(seed)

    def has_noise(self):
        return 0 <= self.np_random.uniform() <= 1


class Plot:
    def render(self):
        return "plot"


for each in (Plot(), Board(), gym.wrappers.TimeLimit(Board(), 3)):
    print(each.render())

gym.envs.register(id="Board-v0", entry_point=Board)
print(gym.make("Board-v0").render())
board = gym.make("Board-v0")
board.reset()
print(board.render("ansi"))

print(Sized(size=3).render(), Styled(render_mode="bold").render())
print(gym.wrappers.TimeLimit(Named(Board()), 3).render("ansi"))
print(Noisy(gym.make("CartPole-v1")).has_noise())

lake = gym.make("FrozenLake-v1")
print(lake.render(mode="ansi").split()[1:])
