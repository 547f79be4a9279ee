"""The actions and float32 scalars of a project's envs."""

import pytest

ENV = """\
import collections, math
import gym
import numpy as np

State = collections.namedtuple("State", "x v")

class Own({base}):
    def __init__(self):
        self.action_space = gym.spaces.{space}
        self.state = State(*draw().astype(np.float32))

    def step(self, action):
        stock = np.zeros(3)
        {line}
"""


def migrated(project, line, space="Box(0, 1, (1,))", base="gym.Env", source="gym==0.21"):
    project.migrate(ENV.format(base=base, space=space, line=line), select=["numpy"], source=source)
    return project.read().splitlines()[-1].strip(), [kind for _, _, kind in project.left]


CHANGED = {
    "stock[-1] += max(0, min(action, 9))": "stock[-1, ...] = stock[-1] + max(0, min(action, 9))",
    "stock[0] -= action + 1": "stock[0, ...] = stock[0] - (action + 1)",
    "stock[0] = np.clip(action, 0, 1)": "stock[0, ...] = np.clip(action, 0, 1)",
    "math.cos(action)": "math.cos(np.asarray(action).item())",
    "print(action[0] * 0.1)": "print(widened(action[0]) * 0.1)",
}


@pytest.mark.parametrize("line", CHANGED)
def test_the_action_of_a_box_is_an_array(project, line):
    assert migrated(project, line) == (CHANGED[line], [])


@pytest.mark.parametrize("line", CHANGED)
@pytest.mark.parametrize("options", [{"space": "Discrete(2)"}, {"base": "object"}, {"source": "numpy==2.4"}])
def test_other_actions_stay(project, line, options):
    assert migrated(project, line, **options) == (line, [])


def test_a_float32_of_the_state_keeps_its_digits(project):
    assert migrated(project, "print(2 * np.sin(self.state.v))") == ("print(2 * widened(np.sin(self.state.v)))", [])


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("stock[int(next(turns))] += action", ["manual"]),
        ("print(action[0] * 0.1 * weights)", ["unsafe"]),
        ("print(self.state.x * self.state.v, action * 0.1); stock[0] = action[0]", []),
    ],
)
def test_no_default_edit(project, line, left):
    assert migrated(project, line) == (line, left)


FLIGHT = """\
import gym, pygame
from gym import spaces
from gym.spaces import Box
from {other} import *
from math import pi, sin
from random import randrange

class Own(gym.Env):
    def __init__(self):
        self.action_space = {box}(-1, 1, (2,))
        self.x, self.speed, self.goal = 400, {speed}, randrange(9)

    def step(self, action):
        thrust = 0.04
        self.goal, _ = pygame.mouse.get_pos()
        thrust += action[0] * 0.1
        self.speed += -thrust * sin(self.x * pi)
        self.x += self.speed
        print(self.x - self.goal)
"""


@pytest.mark.parametrize(("other", "box"), [("pygame.locals", "Box"), ("elsewhere", "spaces.Box")])
@pytest.mark.parametrize(("speed", "left"), [("0", []), ("draw()", ["unsafe"])])
def test_a_state_of_numbers_that_feeds_itself_beside_a_star_import(project, other, box, speed, left):
    project.migrate(FLIGHT.format(other=other, box=box, speed=speed), select=["numpy"], source="gym==0.21")
    assert ("widened(action[0])" in project.read()) == (not left)
    assert [kind for _, _, kind in project.left] == left


@pytest.mark.parametrize(("result", "is_old"), [("0, 0, False, {}", True), ("0, 0, False, False, {}", False)])
def test_without_a_pin_the_envs_api_dates_it(project, result, is_old):
    project.migrate(ENV.format(base="gym.Env", space="Box(0, 1, (1,))", line=f"print(action[0] / 3); return {result}"))
    assert ("widened(action[0])" in project.read()) == is_old
