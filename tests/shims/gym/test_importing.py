"""Who gets the shim, as which release, and what is left behind."""

import importlib
import re
import subprocess
import sys
from unittest import mock

import pytest
from packaging.version import Version

from rl_migrate import compat, shims
from rl_migrate.compat.catalogue import facts, gym_tables

pytestmark = [pytest.mark.stack, pytest.mark.usefixtures("gym_as")]


@pytest.mark.parametrize(
    ("pins", "code", "version"),
    [
        ("gym==0.23.0", "", "0.23.0"),
        ("gym==0.26", "", "0.26.2"),
        ("gym>=0.9", "", "0.21.0"),
        ("gym<0.20", "", "0.19.0"),
        ("gym>=0.22", "", "0.26.2"),
        ("", "", "0.21.0"),
        ("", "def f(env):\n    a, b, c, d, e = env.step(0)", "0.26.2"),
        ("", "def step(self, action):\n    return self.cell, 1.0, False, False, {}", "0.26.2"),
        ("", "def f(env):\n    a, b, c, d = env.step(0)\n    env.reset(seed=1)", "0.23.1"),
        ("", "def f(env):\n    first, _ = env.reset()", "0.26.2"),
        ("", "def f(gym):\n    gym.make('A-v0', new_step_api=True)", "0.25.2"),
        ("", "import gymnasium\ndef f(env):\n    a, b, c, d, e = env.step(0)", "0.21.0"),
    ],
)
def test_the_release_comes_from_the_pins_and_then_from_the_code(old_code, pins, code, version):
    found = old_code("\nimport gym\nversion = gym.__version__", pins=pins, files={"agent/loop.py": code})
    assert found.version == version
    assert ("a guess" in found.warnings[0][2]) == ("==" not in pins)


def test_an_env_keeps_the_release_that_it_was_made_under(gym):
    early = gym.make("CartPole-v1")
    with shims.install(gym="0.26"):
        late = gym.make("CartPole-v1")
    assert gym.__version__ == "0.21.0"
    assert (len(early.reset()), len(early.step(0)), len(late.reset()), len(late.step(0))) == (4, 4, 2, 5)


def test_a_name_of_another_release_is_refused_with_the_reason(gym_as):
    gym = gym_as("0.26")
    assert not hasattr(gym, "GoalEnv")
    with pytest.raises(ModuleNotFoundError, match=r"gym 0\.26\.2, which the shim stands for, did not have it"):
        importlib.import_module("gym.envs.classic_control.rendering")
    with pytest.raises(ModuleNotFoundError, match="gymnasium-robotics"):
        importlib.import_module("gym.envs.robotics")


def test_a_from_import_of_a_dropped_name_keeps_the_advice(old_code):
    with pytest.raises(ImportError, match="Copy the env's module"):
        old_code("\nfrom gym.envs.toy_text import NChainEnv")


def test_all_forms_of_import_and_patching(old_code):
    found = old_code(
        """
        import gym.spaces.box as module
        from gym.spaces import *
        from gym.utils import colorize
        import gym.utils.colorize
        from gym.envs.toy_text.frozen_lake import FrozenLakeEnv, generate_random_map, LEFT
        """,
        gym="0.21",
    )
    assert found.module.Box is found.Box
    assert found.gym.utils.colorize is found.colorize
    assert isinstance(found.FrozenLakeEnv(found.generate_random_map(4)), found.gym.Env)
    with mock.patch("gym.make", "patched"):
        assert found.gym.make == "patched"
    assert callable(found.gym.make)


def test_a_projects_own_gym_wins_but_a_folder_of_that_name_does_not(old_code):
    assert old_code("\nimport gym", files={"gym/results.txt": ""}).gym.__version__ == "0.21.0"
    shims.uninstall()
    importlib.invalidate_caches()
    assert old_code("\nimport gym", files={"gym/__init__.py": "MINE = 1"}).gym.MINE == 1


@pytest.mark.parametrize(("release", "expected"), [("0.26", "real"), ("0.21", "0.21.0")])
def test_the_shim_steps_aside_for_a_real_gym_of_the_same_release(old_code, release, expected):
    files = {"gym/__init__.py": "__version__ = 'real'", "gym-0.26.2.dist-info/METADATA": "Name: gym\nVersion: 0.26.2"}
    assert old_code("\nimport gym", files=files, gym=release).gym.__version__ == expected


def test_compat_does_not_take_the_shim_for_an_installed_gym(gym):
    @compat.implement_for("gymnasium")
    def library():
        return "gymnasium"

    library.register("0.20", package="gym")(lambda: "gym")
    assert (library(), compat.has_version("gym"), compat.installed_version("gym")) == ("gymnasium", False, None)
    with pytest.raises(importlib.import_module("gymnasium").error.NameNotFound):
        compat.gym.make("Absent-v0")


def test_each_place_is_warned_once_with_its_rule(old_code):
    found = old_code(
        """
        import gym
        env = gym.wrappers.ClipAction(gym.make("Pendulum-v1"))
        env.seed(0)
        env.reset()
        for _ in range(3):
            env.step([0.0])
        env.unwrapped.step([0.0])
        cards = gym.make("Blackjack-v1")
        cards.reset(), cards.step(0)
        """,
        gym="0.21",
    )
    rules = [(line, text.partition("The rule ")[2].split()[0]) for line, _, text in found.warnings]
    expected = "2 import, 4 seed, 5 reset, 7 step, 8 step, 10 reset, 10 step"
    assert ", ".join(f"{line} {rule.removeprefix('gym-')}" for line, rule in rules) == expected


def test_uninstall_restores_everything_and_what_was_built_goes_on(gym_as):
    import gymnasium

    def state():
        return (
            list(sys.meta_path),
            set(gymnasium.registry),
            gymnasium.Wrapper.__init__,
            gymnasium.vector.SyncVectorEnv.__init__,
        )

    before, gym = state(), gym_as("0.21")
    gym.register("Pole-v0", entry_point="gym.envs.classic_control:CartPoleEnv")
    env = gym.make("Pole-v0")
    assert state() != before
    shims.uninstall()
    assert state() == before
    assert [name for name in sys.modules if name.partition(".")[0] == "gym"] == []
    assert env.reset().shape == gym.make("Pole-v0").reset().shape == (4,)
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("gym")


def test_a_plain_import_has_no_global_effect_and_reaches_spawned_workers(tmp_path):
    (tmp_path / "requirements.txt").write_text("gym==0.23.1")
    (tmp_path / "main.py").write_text("""
import sys, gymnasium
state = lambda: (list(sys.meta_path), set(gymnasium.registry), gymnasium.Wrapper.__init__, "gym" in sys.modules)
before = state()
from rl_migrate.shims import gym
from rl_migrate.shims.gym.envs.classic_control import CartPoleEnv
if __name__ == "__main__":
    gym.register("Pole-v0", entry_point=CartPoleEnv)
    envs = gym.vector.AsyncVectorEnv([lambda: gym.wrappers.TimeLimit(CartPoleEnv(), 1)], context="spawn")
    envs.reset(seed=0)
    print(gym.__version__, sorted(envs.step([0])[3][0]), state() == before)
    envs.close()
""")
    printed = subprocess.check_output([sys.executable, "main.py"], cwd=tmp_path, text=True)
    assert printed == "0.23.1 ['TimeLimit.truncated', 'terminal_observation'] True\n"


@pytest.mark.parametrize("pins", ["gym==0.9.4", ""])
def test_the_first_releases_logging_can_be_undone(old_code, pins):
    code = """
        import logging, gym
        from gym.configuration import undo_logger_setup
        before = list(logging.root.handlers)
        gym.undo_logger_setup()
        after = list(logging.root.handlers)
    """
    found = old_code(code, pins=pins)
    assert found.after == found.before


def test_a_wrappers_underscore_hook_works_without_a_pin(old_code):
    code = """
        import gym
        class Doubled(gym.RewardWrapper):
            def _reward(self, reward):
                return 2 * reward
        env = Doubled(gym.make("CartPole-v1"))
        env.reset()
        reward = env.step(0)[1]
    """
    assert old_code(code).reward == 2.0


@pytest.mark.parametrize("release", ["0.10.11", "0.17.3", "0.21.0", "0.23.1", "0.26.2"])
def test_every_path_of_a_release_is_served_or_explained(gym_as, release):
    from gymnasium.error import DependencyNotInstalled

    gym_as(release)
    public = (each.path for each in facts.all_spellings(["gym"]) if each.is_exported and "._" not in each.path)
    paths = [*facts.all_modules(["gym"]), *public]
    paths = [path for path in paths if any(Version(release) in span for span in gym_tables.lifetimes(path))]
    unexplained = []
    for path in paths:
        owner, _, name = path.rpartition(".")
        try:
            importlib.import_module(path) if facts.module_spans(path) else getattr(importlib.import_module(owner), name)
        except DependencyNotInstalled:  # It names the optional package.
            pass
        except (AttributeError, ImportError) as error:
            unexplained += [] if re.search(r"'\. \S|named 'glfw'", str(error)) else [(path, error)]
    assert len(paths) > 200
    assert unexplained == []
