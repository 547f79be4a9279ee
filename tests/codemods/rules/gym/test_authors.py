import subprocess
import sys

import pytest

WALK = """
import gym
import numpy as np
from gym.utils import seeding


class Walk(gym.Env):
    metadata = {"render.modes": ["ansi", "rgb_array"], "video.frames_per_second": 4}

    def __init__(self):
        self.action_space = gym.spaces.Discrete(2)
        self.observation_space = gym.spaces.Discrete(9)
        self.seed()

    def seed(self, seed=None):
        self.np_random, seed = seeding.np_random(seed)
        return [seed]

    def reset(self):
        self.at = self.np_random.randint(3)
        return self.at

    def step(self, action):
        self.at += action
        return self.at, 1.0, bool(self.at == 8), {}

    def render(self, mode="ansi"):
        return str(self.at) if mode == "ansi" else np.zeros((2, 2, 3), np.uint8)


class Bonus(gym.Wrapper):
    def reset(self):
        return self.env.reset()

    def step(self, action):
        seen, reward, done, info = self.env.step(action)
        if reward > 5:
            done = True
        return seen, reward + 1, done, info


gym.register("Walk-v0", entry_point=Walk, max_episode_steps=2)
"""


@pytest.mark.stack
def test_a_migrated_env_keeps_gymnasiums_contract(project):
    project.migrate({"walk.py": WALK}, source="gym==0.21")
    check = """
import gymnasium, walk
from gymnasium.utils.env_checker import check_env
check_env(gymnasium.make("Walk-v0").unwrapped)
env = gymnasium.wrappers.RecordEpisodeStatistics(walk.Bonus(gymnasium.make("Walk-v0", render_mode="rgb_array")))
print(len({env.reset(seed=5)[0] for _ in range(9)}), env.step(0)[2:4], env.step(0)[2:4], env.render().shape)
"""
    printed = subprocess.run([sys.executable, "-c", check], capture_output=True, text=True)
    assert printed.stdout == "1 (False, False) (False, True) (2, 2, 3)\n", printed.stderr


def test_an_underscore_hook_is_renamed_and_a_helper_is_not(project):
    project.migrate(
        """
        import gym
        class Old(gym.Env):
            def _reset(self): return 0
            def _step(self, a): return 0, 0, False, {}
        class Newer(gym.Env):
            def _reset(self): self.x = 0
            def reset(self):
                self._reset()
                return 0
        """
    )
    assert project.read().count("def _reset") == 1
    assert "def step(self, a): return 0, 0, False, False, {}" in project.read()


def test_a_class_that_only_looks_like_an_env_is_left(project):
    project.leaves(
        """
        import gymnasium
        class Model:
            def reset(self): return 0
            def step(self, a): return 0, 0, False, {}
            def render(self, mode="human"): print(mode)
        """
    )


def test_a_modern_env_is_left(project):
    project.leaves(
        """
        import gymnasium
        class Walk(gymnasium.Env):
            def reset(self, *, seed=None, options=None):
                super().reset(seed=seed)
                return 0, {}
            def step(self, a): return 0, 0, False, False, {}
            def render(self): return None
        """
    )


def test_a_result_that_is_only_handed_on_stays_whole(project):
    body = "    def step(self, a):\n        result = self.env.step(a)\n        self.count += 1\n        return result\n"
    project.migrate(f"import gym\nclass W(gym.Wrapper):\n    count = 0\n{body}", source="gym==0.23")
    assert project.read().endswith(body)


def test_a_seed_parameter_never_hides_a_global(project):
    project.migrate(
        "import gym\nseed = 1\nclass E(gym.Env):\n    def reset(self):\n        return seed\n", source="gym==0.23"
    )
    assert "def reset(self):" in project.read()
    assert project.left == [(4, "gym-env-reset", "manual")]


@pytest.mark.parametrize(("space", "is_off"), [("[gym.spaces.Discrete(2)]", True), ("gym.spaces.Discrete(2)", False)])
def test_the_checker_is_turned_off_only_where_it_would_raise(project, space, is_off):
    code = f"import gym\nclass E(gym.Env):\n    action_space = observation_space = {space}\n"
    code += 'gym.register("E-v0", entry_point=E)\n'
    assert ("disable_env_checker=True" in project.migrate(code, source="gym==0.21").read()) == is_off


def test_a_numpy_done_does_not_become_the_truncation(gym):
    code = "class W(gym.Wrapper):\n    def step(self, a):\n        o, r, d, i = self.env.step(a)\n"
    migrated = gym(f"{code}        d = d or o[0] < 0\n        return o, r, d, i\n")
    assert [line.strip() for line in migrated.splitlines()[-3:]] == [
        "terminated = (not truncated or terminated) and d",
        "truncated = truncated and d",
        "return o, r, terminated, truncated, i",
    ]


DELEGATING = """\
import gym
from gym.utils import seeding

class Coin(gym.Env):
    def __init__(self):
        self._seed()

    def reset(self):
        return 0

    def step(self, action):
        return self._step(action)

    def _seed(self, seed=None):
        self.np_random, _ = seeding.np_random(seed)

    def _step(self, action):
        return 0, 1.0, True, {}
"""


def test_a_step_that_hands_on_four_values_shows_its_era(project):
    modern = "import gym\no, r, a, b, i = gym.make('CartPole-v1').step(0)\n"
    migrated = project.migrate({"main.py": DELEGATING, "modern.py": modern}).read()
    assert "return new_step(self._step(action))" in migrated
    assert "return 0, {}" in migrated


def test_a_private_seed_that_keeps_its_name_is_not_called_by_the_public_one(project):
    migrated = project.migrate(f"{DELEGATING}\nenv = Coin()\nenv.seed(1)\n", source="gym==0.21").read()
    assert "def _seed(" in migrated
    assert ".seed(" not in migrated


def test_what_a_function_inside_step_returns_says_nothing_of_the_api(project):
    code = """\
import gym

class Box(gym.Env):
    def step(self, action):
        def corners():
            return 0, 0, 1, 1, 2
        return corners(), 1.0, False, {}
"""
    project.migrate(code)
    assert "return 0, 0, 1, 1, 2\n" in project.read()
    assert "return corners(), 1.0, False, False, {}\n" in project.read()


@pytest.mark.parametrize(
    ("decorator", "before", "after"),
    [
        ("staticmethod", "", "*, seed=None, options=None"),
        ("staticmethod", "level=1", "level=1, *, seed=None, options=None"),
        ("staticmethod", "**more", "*, seed=None, options=None, **more"),
        ("classmethod", "cls", "cls, *, seed=None, options=None"),
    ],
)
def test_a_reset_without_an_instance_gets_the_new_signature_and_seeds_nothing(gym, decorator, before, after):
    code = "class Fixed(gym.Env):\n    @{}\n    def reset({}):\n        return {}\n"
    assert gym(code.format(decorator, before, "0")) == code.format(decorator, after, "0, {}")


def test_a_static_render_keeps_its_default(gym):
    code = 'class Fixed(gym.Env):\n    @staticmethod\n    def render(mode="human"):\n        return mode\n'
    assert gym(code).endswith(code.partition("\n")[2])


@pytest.mark.parametrize(("base", "env"), [("Env", "None"), ("Wrapper", "gym.make('CartPole-v1')")])
def test_the_seed_is_not_handed_to_what_may_be_no_env(project, base, env):
    code = f"""
        import gym

        class Motor:
            def reset(self): return 0

        def build(part):
            return part() if isinstance(part, type) else part

        class Drive(gym.{base}):
            def __init__(self, motor):
                self.motor = build(motor)
                self.action_space = self.motor.action_space

            def reset(self):
                self.motor.reset()
                return 0

        Drive(Motor), Drive(other), Drive({env})
        """
    text = project.migrate(code, source="gym==0.21").read()
    assert "self.motor.reset()" in text
    assert "def reset(self, *, seed=None, options=None)" in text
