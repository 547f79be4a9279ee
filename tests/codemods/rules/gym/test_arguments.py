"""Positions, defaults and necessary arguments, by the generated signatures."""

import pytest

HEAD = """\
from {0} import make, spec, spaces, utils, vector, wrappers
from {0}.envs.classic_control import CartPoleEnv, PendulumEnv
from {0}.envs.mujoco.hopper_v4 import HopperEnv
from {0}.envs.toy_text import FrozenLakeEnv
"""


def migrated(project, code, source, select=("gym-arguments",)):
    head = HEAD.format((source or "gym").partition("=")[0])
    pins = [source] if "=" in source else []
    return project.migrate(f"{head}{code}\n", source=pins, select=list(select)).read().removeprefix(head).rstrip()


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("gym==0.21", 'FrozenLakeEnv(["SFG"], is_slippery=False)', 'FrozenLakeEnv(desc=["SFG"], is_slippery=False)'),
        ("gym==0.17", 'FrozenLakeEnv(None, "8x8")', 'FrozenLakeEnv(desc=None, map_name="8x8")'),
        ("gym", "PendulumEnv(1.62)", "PendulumEnv(g=1.62)"),
        ("gym==0.26", "PendulumEnv(1.62)", "PendulumEnv(g=1.62)"),
        ("gymnasium", 'CartPoleEnv("human")', 'CartPoleEnv(render_mode="human")'),
        ("gym==0.21", "class P(PendulumEnv): ...\nP(g)", "class P(PendulumEnv): ...\nP(g=g)"),
        (
            "gym==0.21",
            "class P(PendulumEnv):\n    def __init__(self, x): super().__init__(x); PendulumEnv.__init__(self, x)",
            "class P(PendulumEnv):\n    def __init__(self, x): super().__init__(g=x); PendulumEnv.__init__(self, g=x)",
        ),
        ("gym==0.23", "vector.SyncVectorEnv(fns, None, None, False)", "vector.SyncVectorEnv(fns, copy=False)"),
        ("gym==0.25", "wrappers.TimeLimit(env, 4, True)", "wrappers.TimeLimit(env, 4)"),
        ("gym==0.10", "wrappers.TimeLimit(env, None, 50)", "wrappers.TimeLimit(env, max_episode_steps=50)"),
        ("gym==0.25", "spaces.Text(5)", "spaces.Text(5, min_length=0)"),
        ("gym==0.21", "utils.play.play(env)", "utils.play.play(env, fps=30)"),
    ],
)
def test_rewrites(project, source, before, after):
    assert migrated(project, before, source) == after
    assert project.left == []


@pytest.mark.parametrize(
    ("source", "code", "kind"),
    [
        ("gym", "PendulumEnv(unknown)", "unsafe"),
        ("gym==0.21", "import functools; functools.partial(PendulumEnv, 1.62)", "unsafe"),
        ("gym==0.21", "PendulumEnv(*[1.62])", "manual"),
        ("gym==0.26", 'make("CartPole-v1", 10, True)', "manual"),
        ("gym==0.24", 'HopperEnv(xml_file="a.xml")', "manual"),
        ("gym==0.24", 'HopperEnv("a.xml")', "manual"),
    ],
)
def test_reports(project, source, code, kind):
    assert migrated(project, code, source) == code
    assert project.left == [(5, "gym-arguments", kind)]


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("gym==0.26", 'FrozenLakeEnv("ansi", ["SFG"])'),
        ("gym", 'PendulumEnv("human")'),
        ("gymnasium", "CartPoleEnv(True)"),
        ("gymnasium", "spaces.Text(5), utils.play.play(env), wrappers.TimeLimit(*given)"),
        ("gym==0.21", "spaces.Box(0, 1, (2,)), mine.PendulumEnv(1.62), utils.play.play(env, True, 5)"),
        ("gym==0.21", "class P(PendulumEnv):\n    def __init__(self, *args): super().__init__(*args)\nP()"),
        ("gym==0.21", "class P(PendulumEnv):\n    def __init__(self, x): super().__init__()\nP(3)"),
    ],
)
def test_leaves(project, source, code):
    assert migrated(project, code, source) == code
    assert project.left == []


def test_an_argument_that_a_subclass_hands_on_is_reported(project):
    migrated(project, "class P(PendulumEnv):\n    def __init__(self, *a): super().__init__(*a)\nP(1.62)", "gym==0.21")
    assert project.left == [(6, "gym-arguments", "manual")]


def test_a_function_gets_its_new_keyword(project):
    assert migrated(project, 'spec(id="A-v0")', "gym==0.21", ["gym-wrapper"]) == 'spec(env_id="A-v0")'
