"""The sweep and the legacy programs compare the games with the old emulators."""

import importlib
import sys

import pytest

from rl_migrate import shims

pytestmark = pytest.mark.stack


@pytest.fixture(autouse=True)
def _emulator():
    pytest.importorskip("ale_py")


@pytest.mark.parametrize(
    ("release", "key", "limit"), [("0.17", "ale.lives", 100_000), ("0.21", "lives", 100_000), ("0.26", "lives", None)]
)
def test_the_registry_has_the_games_of_the_release(gym_as, release, key, limit):
    gym = gym_as(release)
    assert gym.envs.registry["Breakout-ramDeterministic-v4"].max_episode_steps == limit
    assert ("ALE/Breakout-v5" in gym.envs.registry) == (release != "0.17")
    env = gym.make("Breakout-ramDeterministic-v4")
    env.reset()
    memory, *_, info = env.step(0)
    assert (memory.shape, info[key]) == ((128,), 5)


def test_a_game_that_the_emulator_has_changed_warns(gym_as):
    gym = gym_as("0.17")
    with pytest.warns(shims.MeaningWarning, match="other frames than atari-py in Adventure"):
        gym.make("Adventure-v0")


def test_atari_py_is_there_only_while_the_shims_are(gym_as):
    gym_as("0.17")
    assert "pong" in importlib.import_module("atari_py").list_games()
    shims.uninstall()
    assert "atari_py" not in sys.modules


def test_baselines_finds_the_games(gym):
    make_atari_env = pytest.importorskip("stable_baselines3.common.env_util").make_atari_env
    envs = make_atari_env("BreakoutNoFrameskip-v4", seed=0)
    assert (envs.reset().shape, envs.envs[0].spec.max_episode_steps) == ((1, 84, 84, 1), 400_000)
