"""The ways in which code reaches a name of gym's."""

import pytest

OPTIONS = {"source": "gym==0.21", "select": ["gym-import"]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("w = gym.wrappers\nw.VectorListInfo", "w = gym.wrappers\nw.vector.DictInfoToList"),
        ('patch("gym.make")', 'patch("gymnasium.make")'),
        ('import_module(f"gym.envs.{kind}")', 'import_module(f"gymnasium.envs.{kind}")'),
        ('entry = "gym.envs.%s:CartPoleEnv" % kind', 'entry = "gymnasium.envs.%s:CartPoleEnv" % kind'),
        ('"gym.spaces" in str(kind)', '"gymnasium.spaces" in str(kind)'),
        ('x: "gym.vector.VectorEnvWrapper"', 'x: "gym.vector.VectorWrapper"'),
        ("gym.logger.set_level(\n    40\n)", "gym.logger.min_level = (\n    40\n)"),
        ("class A(gym.GoalEnv, dict): ...", "class A(gym.Env, dict): ..."),
    ],
)
def test_it_follows(project, before, after):
    assert project.rewrites(f"import gym\n{before}\n", f"import gymnasium as gym\n{after}\n", **OPTIONS).left == []


@pytest.mark.parametrize(
    "code",
    [
        'print("gym.make")',
        'times = {"gym.make.seconds": 1}',
        'sys.modules["gym.spaces"] = gymnasium.spaces',
        'name.replace("gym.spaces", "gymnasium.spaces")',
        'stack = getattr(gymnasium.wrappers, "FrameStack", None)',
        "from gymnasium.wrappers import *\nClipReward(TimeLimit(env, 3))",
        "mine.FrameStack(env)",
        'assert gymnasium.__version__ >= "0.29"',
    ],
)
def test_look_alikes_are_left(project, code):
    project.leaves(f"import gymnasium\n{code}\n", **OPTIONS)


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ('assert gym.__version__ == "0.21.0"', "manual"),
        ('if int(gym.__version__.split(".")[1]) < 21: raise SystemExit', "manual"),
        ("class A(gym.GoalEnv, gym.Env): ...", "manual"),
        ("from gym.logger import set_level; set_level(40)", "manual"),
        ("from gym.wrappers.frame_stack import *; np.zeros(1)", "manual"),
        ('getattr(gym.vector, "VectorEnvWrapper")', "unsafe"),
        ("getattr(gym.wrappers, name)", "manual"),
        ('import_module("gym.wrappers.frame_stack")', "unsafe"),
        ('name = "gym.envs.txt"', "unsafe"),
    ],
)
def test_it_is_reported(project, code, kind):
    assert project.migrate(f"import gym\n{code}\n", **OPTIONS).left == [(2, "gym-import", kind)]


def test_a_star_import_names_the_wrappers_that_any_file_takes_from_it(project):
    files = {"a.py": "from gym.wrappers import *\nFrameStack\n", "main.py": "from a import *\nTimeLimit\n"}
    migrated = project.migrate(files, **OPTIONS).read("a.py")
    assert "from gymnasium.wrappers import TimeLimit  # noqa: F401\n" in migrated
    assert "\nclass FrameStack(" in migrated


def test_a_name_is_followed_where_gym_is_only_the_fallback(project):
    code = "try:\n    import gymnasium as gym\nexcept ImportError:\n    import gym\ngym.vector.VectorEnvWrapper\n"
    project.rewrites(code, code.replace("VectorEnvWrapper", "VectorWrapper"), select=["gym-import"])


def test_a_new_name_raises_the_lower_bound(project):
    project.migrate({"requirements.txt": "gymnasium>=0.29\n", "main.py": "from gymnasium.wrappers import FrameStack\n"})
    assert project.read("requirements.txt").startswith("gymnasium>=1.")
