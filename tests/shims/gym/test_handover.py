"""Old envs in modern code, and modern envs in old code."""

import importlib.util
import pickle
import subprocess
import sys

import pytest

from rl_migrate import shims

gymnasium = pytest.importorskip("gymnasium")
pytestmark = pytest.mark.stack


def first_roll(env, seed):
    env.seed(seed)
    return env.reset().tolist()


@pytest.mark.parametrize("door", ["make", "wrapper", "adapter"])
def test_an_old_env_speaks_todays_api(gym, dice, door):
    env = {
        "make": lambda: gymnasium.make("Dice-v0", sides=90),
        "wrapper": lambda: gymnasium.wrappers.RecordEpisodeStatistics(gym.make("Dice-v0", sides=90)),
        "adapter": lambda: shims.gym.to_gymnasium(gym.make("Dice-v0", sides=90)),
    }[door]()
    observation, info = env.reset(seed=5)
    assert (observation.tolist(), info) == (first_roll(dice(90), 5), {})
    assert [env.step(0)[2:4] for _ in range(3)] == [(False, False), (False, False), (False, True)]
    env.reset()
    assert env.step(1)[2:4] == (True, False)
    assert type(env.action_space) is gymnasium.spaces.Discrete
    env.unwrapped.sides = 1
    assert (env.unwrapped.sides, env.reset()[0].tolist()) == (1, [0])


def test_gymnasiums_checker_vectors_and_rendering(gym, dice):
    from gymnasium.utils import env_checker

    env_checker.check_env(dice(), skip_render_check=True)
    envs = gymnasium.vector.SyncVectorEnv([lambda: gym.make("Dice-v0", sides=90)] * 2)
    assert envs.reset(seed=5)[0].tolist() == [first_roll(dice(90), 5), first_roll(dice(90), 6)]
    env = gymnasium.make("Dice-v0", render_mode="ansi")
    env.reset()
    assert env.render() == "6 sides in ansi"
    with pytest.raises(TypeError, match="single envs"):
        shims.gym.to_gymnasium(gym.vector.SyncVectorEnv([dice]))


@pytest.mark.parametrize("release", ["0.21", "0.23", "0.25", "0.26"])
def test_the_adapter_seeds_as_the_release_did(gym_as, release):
    gym = gym_as(release)
    old, modern = gym.make("CartPole-v1"), shims.gym.to_gymnasium(gym.make("CartPole-v1"))
    expected = old.reset(seed=3)[0].tolist() if release == "0.26" else first_roll(old, 3)
    assert modern.reset(seed=3)[0].tolist() == expected
    assert pickle.loads(pickle.dumps(modern)).step(0)[0].tolist() == old.step(0)[0].tolist()


def test_gymnasiums_own_ids_and_envs_stay_as_they_are(gym, dice, monkeypatch):
    monkeypatch.delitem(gym.envs.registry.env_specs, "CartPole-v1")
    gym.register("CartPole-v1", entry_point=dice)
    env = gymnasium.make("CartPole-v1")
    assert type(env.unwrapped) is gymnasium.envs.classic_control.CartPoleEnv
    assert not isinstance(env, gym.Env) and len(env.reset()) == 2


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [("Box", (0, 1, (2,))), ("Discrete", (3,)), ("MultiDiscrete", ([2, 3],)), ("MultiBinary", (2,)), ("Dict", ({},))],
)
def test_a_space_has_all_that_gymnasiums_constructor_sets(gym, kind, arguments):
    old, new = (getattr(library.spaces, kind)(*arguments) for library in (gym, gymnasium))
    assert vars(old).keys() >= vars(new).keys()
    assert old == new


class Walk(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(1000)
    stride = 1

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = int(self.np_random.integers(900))
        return self.at, {}

    def step(self, action):
        self.at += self.stride
        return self.at, 0.0, False, False, {}


@pytest.mark.parametrize("door", ["make", "wrapper", "adapter"])
def test_a_modern_env_speaks_the_old_api(gym, door, monkeypatch):
    spec = gymnasium.envs.registration.EnvSpec("Walk-v0", Walk, max_episode_steps=2)
    monkeypatch.setitem(gymnasium.registry, "Walk-v0", spec)
    env = {
        "make": lambda: gym.make("Walk-v0"),
        "wrapper": lambda: gym.Wrapper(gymnasium.make("Walk-v0")),
        "adapter": lambda: shims.gym.from_gymnasium(gymnasium.make("Walk-v0")),
    }[door]()
    env.seed(7)
    start = env.reset()
    assert start == Walk().reset(seed=7)[0]
    env.unwrapped.stride = 10
    assert env.step(0) == (start + 10, 0.0, False, {})
    assert env.step(0) == (start + 20, 0.0, True, {"TimeLimit.truncated": True})
    assert env.unwrapped.step(0) == (start + 30, 0.0, False, {})
    assert env.at == start + 30 and env.reset() != start
    assert isinstance(env.action_space, gym.spaces.Discrete) and type(env.action_space.n) is int


def test_modern_libraries_find_no_gym(gym):
    as_torchrl = {"__name__": "torchrl.envs"}
    for code in ("import gym; gym.__version__", "from gym import spaces", "import gym.spaces; gym.spaces.space.Space"):
        with pytest.raises(ModuleNotFoundError, match="No module named 'gym'"):
            exec(code, as_torchrl)


TORCHRL = """
from rl_migrate import shims
shims.install(gym="0.21")
import gym, torch
from torchrl.envs import GymEnv, GymWrapper, utils
from torchrl.envs.libs.gym import gym_backend

gym.register("Pole-v0", entry_point="gym.envs.classic_control:CartPoleEnv", max_episode_steps=5)
old = gym.make("Pole-v0")
old.seed(3)
first = torch.as_tensor(old.reset())
for env in (GymWrapper(gym.make("Pole-v0")), GymEnv("Pole-v0")):
    start = env.reset(seed=3)
    data = env.rollout(20, auto_reset=False, tensordict=start)
    print(len(data), data["next", "truncated"][-1].item(), torch.equal(data["observation"][0], first))
print(gym_backend().__name__, utils._check_gym(), type(GymEnv("CartPole-v1")._env.unwrapped).__module__)
"""


def test_torchrl_takes_old_envs_and_does_not_take_the_shim_for_gym(gym_as, tmp_path):
    if not importlib.util.find_spec("torchrl"):
        pytest.skip("could not import torchrl")
    (tmp_path / "main.py").write_text(TORCHRL)
    printed = subprocess.check_output([sys.executable, "main.py"], cwd=tmp_path, text=True).splitlines()
    assert printed[-3:] == ["5 True True", "5 True True", "gymnasium False gymnasium.envs.classic_control.cartpole"]
