"""Code that was written for gymnasium is left alone, and its half-migrated twin is not."""

import pytest

HEAD = "import gymnasium as gym\n"
NEW_LOOP = HEAD + 'env = gym.make("CartPole-v1")\nwhile True:\n    o, r, done, _, i = env.step(0)\n    print(done)\n'
MAKER = HEAD + "import sys\n\ndef build(config):\n    return gym.make(config['env'])\n\ngym.make(sys.argv[1])\n"
BRIDGE = """\
import gymnasium as gym
from nes_py import NESEnv

class Game(NESEnv, gym.Env):
    def reset(self, seed=None, options=None):
        obs = super().reset()
        return obs, {}

    def render(self):
        return super().render(mode="rgb_array")

    def step(self, action):
        obs, reward, done, info = super().step(action)
        return obs, reward, done, False, info
"""
SEEDED = """\
import gymnasium as gym

class Arm(gym.Env):
    def seed(self, seed):
        self.start = seed

def build(cls, seed):
    env: gym.Env = cls()
    env.seed(seed)
"""
BATCH = """\
import gymnasium
from stable_baselines3.common.vec_env import VecNormalize

def play(model):
    env = model.get_env()
    obs = env.reset()
    obs, reward, done, info = env.step(obs)
"""
EITHER = """\
import gymnasium as gym

class Clock(gym.Wrapper):
    def __init__(self, env):
        gym.Wrapper.__init__(self, env)

class Clocks(gym.vector.VectorWrapper):
    pass

def build(many):
    env = gym.make_vec("CartPole-v1", 2) if many else gym.make("CartPole-v1")
    return (Clocks if many else Clock)(env)
"""
CASES = {
    "a class of a package for gym": {"main.py": HEAD + "from nes_py.wrappers import JoypadSpace\nJoypadSpace(1)\n"},
    "an own seed method": {"main.py": SEEDED},
    "a batch": {"main.py": BATCH},
    "a wrapper of each kind": {"main.py": EITHER},
    "a test for gym's path": {"main.py": HEAD + 'print("gym.envs.robotics" in gym.spec(name).entry_point)\n'},
    "a configured id": {"main.py": MAKER, "tuned.yaml": "env: Ant-v3\n"},
    "an id of a test": {
        "main.py": HEAD + "def build(name):\n    print(name)\n    return gym.make(name)\n",
        "test_main.py": "from main import build\n\ndef test_it(mocked):\n    build('LunarLander-v2')\n",
    },
}


def rules_of(project):
    return {each.rule for each in project.report.findings}


@pytest.mark.parametrize("case", CASES)
def test_code_with_new_steps_is_left_alone(project, case):
    project.leaves({**CASES[case], "loop.py": NEW_LOOP}, source="gymnasium>=1.1")


@pytest.mark.parametrize("case", CASES)
def test_a_changed_import_alone_shows_nothing(project, case):
    assert rules_of(project.migrate(CASES[case], source="gymnasium>=1.1"))


def test_a_bridge_to_another_package_stays(project):
    project.leaves(BRIDGE)


def test_an_env_of_a_package_for_gym_keeps_its_api(project):
    code = "import nes_py\nenv = nes_py.NESEnv('rom')\nobs = env.reset()\no, r, d, i = env.step(0)\n"
    project.leaves({"main.py": code, "loop.py": NEW_LOOP})


def test_an_import_that_only_registers_with_gym_is_reported(project):
    assert project.migrate("import pybullet_envs\n" + NEW_LOOP).left == [(1, "gym-import", "manual")]


def test_lines_that_must_fail_are_mended_beside_new_steps(project):
    old = HEAD + 'env = gym.make("LunarLander-v2")\nenv.seed(1)\no, r, d, i = env.step(0)\n'
    project.migrate({"main.py": old, "loop.py": NEW_LOOP, "arm.py": SEEDED}, source="gymnasium>=1.1")
    assert rules_of(project) == {"gym-id", "gym-seed", "gym-step"}


@pytest.mark.parametrize(
    ("source", "env_id", "extra", "is_mended"),
    [
        ("gymnasium==0.29", "LunarLander-v2", "", True),
        ("gymnasium>=0.28", "LunarLander-v2", "", True),
        ("gymnasium>=0.29,<1.3", "Ant-v3", "", False),
        ("gymnasium>=0.28", "ALE/Pong-v5", "", True),
        ("gymnasium>=0.28", "ALE/Pong-v5", "import ale_py\n", False),
        ("gymnasium>=1.0", "ALE/Pong-v5", "", False),
        ("gymnasium>=0.28", "Ant-v3", HEAD + "gym.register(f'Ant-v{input()}', 'ants:Ant')\n", False),
    ],
)
def test_a_configured_id_is_served_only_if_the_code_may_rest_on_it(project, source, env_id, extra, is_mended):
    files = {"main.py": MAKER, "loop.py": NEW_LOOP, "extra.py": extra, "tuned.yaml": f"env: {env_id}\n"}
    assert ("gym-id" in rules_of(project.migrate(files, source=source))) == is_mended


def test_a_template_is_not_filled_with_ids_that_no_declared_release_has(project):
    code = NEW_LOOP + 'NAMES = ["Reacher"]\n\ndef old(name):\n    return gym.make(f"{name}-v3")\n'
    project.leaves(code, source="gymnasium>=1.2")


def test_a_module_of_wrappers_that_still_exists_stays(project):
    project.leaves("from gymnasium.wrappers.transform_observation import GrayscaleObservation\n")


def test_an_entry_point_of_gymnasium_stays(project):
    project.leaves(HEAD + "print([each.entry_point.split('.') for each in gym.envs.registry.values()])\n")


def test_a_dropped_truncation_is_reported_while_the_pin_is_old(project):
    assert project.migrate(NEW_LOOP, source="gym==0.21").left == [(4, "gym-truncation", "manual")]


@pytest.mark.parametrize("line", ['first = getattr(env, "reset")()', "env.reset = print"])
def test_a_method_out_of_sight_is_reported_if_nothing_dates_the_code(project, line):
    project.migrate(f'import gym\nenv = gym.make("CartPole-v1")\n{line}\n')
    assert project.left == [(3, "gym-reset", "manual")]


@pytest.mark.parametrize(("name", "left"), [("FetchReach", []), ("Arm", [(2, "gym-id", "manual")])])
def test_a_retired_id_that_the_project_registers_itself_is_served(project, name, left):
    envs = f"{NEW_LOOP}for kind in kinds():\n    gym.register(f'{name}{{kind}}-v1', 'arms:Arm')\n"
    files = {"envs.py": envs, "main.py": "import envs, gymnasium\ngymnasium.make('FetchReach-v1')\n"}
    assert project.migrate(files, source="gymnasium>=1.2").left == left
