"""What the probe cannot record: ids of other releases, drawing without OpenGL, videos, and refusals."""

import copy
import importlib.util
import json
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate import shims

np = pytest.importorskip("numpy")
pytestmark = pytest.mark.stack

needs_pygame = pytest.mark.skipif(not importlib.util.find_spec("pygame"), reason="could not import pygame")


@pytest.fixture(autouse=True)
def _no_window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


def test_pendulum_v0_keeps_its_dynamics_under_any_release(gym):
    angles = {}
    for id in ("Pendulum-v0", "Pendulum-v1"):
        env = gym.make(id)
        env.reset()
        env.unwrapped.state = np.array([0.0, 8.0])
        env.step([2.0])
        angles[id] = env.state[0]
    assert angles == pytest.approx({"Pendulum-v0": 8.3 * 0.05, "Pendulum-v1": 8 * 0.05})


def test_an_id_whose_successor_differs_says_so(gym):
    with pytest.warns(shims.MeaningWarning, match="Taxi-v2 is served by Taxi-v.. The map") as caught:
        assert gym.make("Taxi-v2").spec.id == "Taxi-v2"
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("id", "message"),
    [("NChain-v0", "Copy the env's module"), ("CartPol-v1", "Did you mean: `CartPole`"), ("absent:A-v0", "absent")],
)
def test_an_unknown_id_says_what_to_do(gym, id, message):
    with pytest.raises(gym.error.Error, match=message):
        gym.make(id)


def test_registering_looks_at_no_other_id(gym, dice, monkeypatch):
    with monkeypatch.context() as patch:
        for name in ("values", "items", "keys", "__iter__"):
            patch.setattr(type(gym.envs.registry), name, None, raising=False)
        for sides in range(1, 100):
            gym.register(f"Dice{sides}-v0", entry_point=dice, kwargs={"sides": sides})
        assert gym.make("Dice99-v0").sides == 99


@pytest.mark.parametrize("release", ["0.20", "0.23", "0.26"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(gym_as, release, clone):
    gym = gym_as(release)
    env = gym.wrappers.NormalizeReward(gym.wrappers.FrameStack(gym.make("CartPole-v1"), 2))
    env.reset(), env.action_space.seed(1)
    twin = clone(env)
    for each in (env, twin):
        each.reset()
    first, second = ([np.asarray(each.step(each.action_space.sample())[0]) for _ in range(5)] for each in (env, twin))
    assert np.array_equal(first, second)


def test_a_private_helper_is_a_hook_only_in_the_releases_that_had_hooks(gym_as):
    def reset_with(gym):
        class Helped(gym.Wrapper):
            def _reset(self):
                return "hook"

        return Helped(gym.make("FrozenLake-v1")).reset()

    assert (reset_with(gym_as("0.10")), reset_with(gym_as("0.21"))) == ("hook", 0)


@needs_pygame
def test_both_ways_to_ask_for_a_frame(gym_as):
    old = gym_as("0.21").make("CartPole-v1")
    listed = gym_as("0.25").make("CartPole-v1", render_mode="rgb_array")
    gym = gym_as("0.26")
    new, collected = (gym.make("CartPole-v1", render_mode=mode) for mode in ("rgb_array", "rgb_array_list"))
    for env in (old, listed, new, collected):
        env.reset(), env.step(0)
    with pytest.warns(shims.MeaningWarning, match="other pixels"):
        assert old.render(mode="rgb_array").shape == new.render().shape == (400, 600, 3)
    assert np.shape(listed.render()) == np.shape(collected.render()) == (2, 400, 600, 3)
    assert old.render() is True and old.unwrapped.render_mode is None
    old.close()


@needs_pygame
def test_the_viewer_draws_with_the_origin_at_the_bottom_left(gym):
    rendering = gym.envs.classic_control.rendering
    viewer = rendering.Viewer(40, 20)
    viewer.set_bounds(0, 4, 0, 2)
    bar = rendering.FilledPolygon([(0, 0), (1, 0), (1, 0.5), (0, 0.5)])
    bar.set_color(1, 0, 0)
    bar.add_attr(rendering.Transform(translation=(3, 0), rotation=np.pi / 2))
    viewer.add_geom(bar)
    viewer.draw_circle(0.3, color=(0, 0, 1)).add_attr(rendering.Transform((0.5, 1.5)))
    frame = viewer.render(return_rgb_array=True)
    assert [frame[row, column].tolist() for row, column in ((15, 27), (5, 5), (15, 35))] == [
        [255, 0, 0],
        [0, 0, 255],
        [255, 255, 255],
    ]
    assert viewer.render(return_rgb_array=True)[5, 5].tolist() == [255, 255, 255]
    assert viewer.render() is True
    viewer.close()


@needs_pygame
def test_pixel_observations(gym):
    env = gym.make("MountainCar-v0")
    env.reset()
    env = gym.wrappers.pixel_observation.PixelObservationWrapper(env, pixels_only=False)
    observation = gym.wrappers.FilterObservation(env, ["pixels"]).reset()
    assert list(env.step(0)[0]) == ["state", "pixels"]
    assert list(observation) == ["pixels"] and observation["pixels"] in env.observation_space["pixels"]


def test_the_chosen_episodes_are_recorded(gym, dice, tmp_path):
    env = gym.wrappers.RecordVideo(gym.make("Dice-v0"), tmp_path, episode_trigger=lambda episode: episode == 1)
    for _ in range(3):
        env.reset(), env.step(0), env.step(1)
    env.close()
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        f"rl-video-episode-1{end}" for end in (".json", ".meta.json")
    ]
    assert len(json.loads((tmp_path / "rl-video-episode-1.json").read_text())["stdout"]) == 3


@needs_pygame
def test_a_video_needs_ffmpeg(gym, tmp_path):
    env = gym.wrappers.Monitor(gym.make("CartPole-v1"), tmp_path)
    if shutil.which("ffmpeg") or importlib.util.find_spec("imageio_ffmpeg"):
        env.reset(), env.step(0), env.close()
        assert next(tmp_path.glob("*.mp4")).read_bytes()[4:8] == b"ftyp"
    else:
        with pytest.raises(gym.error.DependencyNotInstalled, match="imageio-ffmpeg"):
            env.reset()
        env.close()


def test_a_monitor_keeps_earlier_results_unless_it_is_forced(gym, dice, tmp_path):
    def episodes_after(**options):
        with gym.wrappers.Monitor(dice(), tmp_path, video_callable=False, **options) as env:
            env.reset(), env.step(1)
        return gym.wrappers.monitor.load_results(tmp_path)["episode_lengths"]

    (tmp_path / "notes.txt").touch()
    assert episodes_after() == [1]
    with pytest.raises(gym.error.Error, match="force=True"):
        episodes_after()
    assert (episodes_after(resume=True), episodes_after(force=True)) == ([1, 1], [1])
    assert (tmp_path / "notes.txt").exists()


def test_a_vector_refuses_what_does_not_fit(gym, dice):
    with pytest.raises(RuntimeError, match="same spaces"):
        gym.vector.SyncVectorEnv([dice, lambda: gym.make("CartPole-v1")])
    envs = gym.vector.VectorEnvWrapper(gym.vector.make("Dice-v0", 2))
    envs.reset()
    with pytest.raises(ValueError, match="each of the 2 envs"):
        envs.step([0])
    with pytest.raises(gym.error.NoAsyncCallError):
        envs.step_wait()
    assert envs.step([0, 1])[2].tolist() == [False, True]
    envs.close()
    assert not any(process.is_alive() for process in envs.processes)


def test_the_checker_finds_an_observation_outside_its_space(gym, dice):
    gym.utils.env_checker.check_env(dice())
    with pytest.raises(AssertionError, match="not in the observation space"):
        gym.utils.env_checker.check_env(gym.wrappers.TransformObservation(dice(), lambda each: each + 200))


def test_the_examples_of_the_docs(gym_as, tmp_path):
    page = (Path(__file__).parents[3] / "docs/gym-shim.md").read_text("utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    (tmp_path / "main.py").write_text(code)
    printed = subprocess.check_output([sys.executable, "main.py"], cwd=tmp_path, text=True)
    assert printed.splitlines() == re.findall(r"print\(.*  # (.*)", code) != []


def test_the_registry_of_gym_0_23_is_a_tree_that_refuses_mixed_versions(gym_as):
    gym = gym_as("0.23")
    gym.register("own/Hall-v1")
    assert list(gym.envs.registry.env_specs.tree["own"]["Hall"]) == [1]
    with pytest.raises(gym.error.VersionNotFound, match="`v1`"):
        gym.spec("own/Hall-v2")
    with pytest.raises(gym.error.RegistrationError):
        gym.register("own/Hall")


def test_the_picture_envs_play_gyms_episodes(gym):
    totals = {}
    for id in ("CubeCrash-v0", "MemorizeDigits-v0"):
        env = gym.make(id)
        env.seed(0)
        totals[id] = int(env.reset().nonzero()[1].sum()), [round(env.step(1)[1], 2) for _ in range(3)]
    assert totals == {"CubeCrash-v0": (5721, [0.01, 0.01, 0.01]), "MemorizeDigits-v0": (585, [-1, -1, -1])}
