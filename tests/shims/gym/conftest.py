import importlib
import importlib.util
import warnings
from importlib.machinery import PathFinder

import pytest

from rl_migrate import shims


@pytest.fixture
def gym_as():
    """`gym_as("0.21")` installs the shims and imports gym. What a test registers is dropped afterwards."""
    if PathFinder.find_spec("gym") or not importlib.util.find_spec("gymnasium"):
        pytest.skip("needs gymnasium, and no gym")
    registry = importlib.import_module("rl_migrate.shims.gym._registration").registry
    before = set(registry)

    def gym_as(release):
        shims.install(gym=release)
        return importlib.import_module("gym")

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", shims.ShimWarning)
        yield gym_as
    shims.uninstall()
    for id in set(registry) - before:
        if type(registry[id]).__name__ not in ("BuiltinSpec", "AtariSpec"):
            del registry[id]


@pytest.fixture
def gym(gym_as):
    return gym_as("0.21")


@pytest.fixture
def dice(gym):
    """An env as a package for gym 0.21 has it, registered as Dice-v0."""

    class Dice(gym.Env):
        metadata = {"render.modes": ["ansi"]}  # noqa: RUF012

        def __init__(self, sides=6):
            self.sides, self.observation_space = sides, gym.spaces.Box(0, 100, (1,))
            self.action_space = gym.spaces.Discrete(2)
            self.seed()

        def seed(self, seed=None):
            self.np_random, seed = gym.utils.seeding.np_random(seed)
            return [seed]

        def reset(self):
            return self.np_random.randint(self.sides, size=1).astype("float32")

        def step(self, action):
            return self.reset(), 1.0, bool(action), {}

        def render(self, mode="human"):
            return f"{self.sides} sides in {mode}"

    gym.register("Dice-v0", entry_point=Dice, max_episode_steps=3)
    return Dice
