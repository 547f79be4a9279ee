"""The sweep and the legacy programs compare the games with the old emulators."""

import importlib
import sys
import zlib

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


def test_the_positions_from_before_there_were_modes(gym_as):
    game = gym_as("0.12").envs.atari.AtariEnv("pong", "image", 3, 0.0, True)
    assert (game.reset().shape, game.frameskip, game.action_space.n) == ((210, 160, 3), 3, 18)


@pytest.mark.parametrize(
    ("release", "steps", "last_frame"),
    [("0.15.3", 95, 1748686446), ("0.17.1", 97, 1589529569), ("0.17.2", 97, 2323220854)],
)
def test_preprocessing_starts_and_ends_a_life_as_its_release_did(gym_as, release, steps, last_frame):
    """Recorded on those releases, with atari-py."""
    pytest.importorskip("cv2")
    gym = gym_as(release)
    env = gym.wrappers.AtariPreprocessing(gym.make("BreakoutNoFrameskip-v4"), frame_skip=1, terminal_on_life_loss=True)
    env.seed(1)
    env.reset()
    results = [env.step(1 + step % 3) for step in range(steps)]
    assert [done for _, _, done, _ in results].index(True) == steps - 1
    assert zlib.crc32(results[-1][0].tobytes()) == last_frame


@pytest.mark.newest  # ale-py 0.8 has the module itself.
def test_ale_pys_module_for_gym(gym_as):
    gym = gym_as("0.26")
    from ale_py.env.gym import AtariEnv

    assert isinstance(gym.make("ALE/Pong-v5").unwrapped, AtariEnv)
    shims.uninstall()
    assert "ale_py.env.gym" not in sys.modules
