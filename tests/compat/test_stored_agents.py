"""The agents and spaces that the real Stable-Baselines3 1.1 and 1.8 saved: converted, and loaded under the shims."""

import base64
import io
import json
import pickle
import subprocess
import sys
import warnings
import zipfile
import zlib
from pathlib import Path

import pytest

from rl_migrate import compat, shims
from rl_migrate.cli.main import main
from tests.compat.stored.archives import snapshot

pytestmark = [
    pytest.mark.stack,
    pytest.mark.newest,
    pytest.mark.filterwarnings("ignore:You are probably loading a DQN"),
]
sb3 = pytest.importorskip("stable_baselines3", "2")
contrib = pytest.importorskip("sb3_contrib", "2")

import gymnasium  # noqa: E402
import numpy as np  # noqa: E402
import torch  # noqa: E402
from stable_baselines3.common.env_util import make_vec_env  # noqa: E402
from stable_baselines3.common.vec_env import VecNormalize  # noqa: E402

from rl_migrate.compat.legacy_gym import load_pickle  # noqa: E402

FOLDER = Path(__file__).parent / "stored"
MODELS = ("PPO", "PPO-list", "PPO-own", "A2C", "DQN", "QRDQN", "SAC", "SAC-own", "TQC", "TD3")
PROGRESS = (1, 0.8, 0.6, 0.3, 0)
SPACE = gymnasium.spaces.Dict(
    box=gymnasium.spaces.Box(-1, 2, (2,)), many=gymnasium.spaces.MultiDiscrete([2, 3]), one=gymnasium.spaces.Discrete(3)
)


@pytest.fixture(params=["1.1.0", "1.8.0"])
def expected(request, tmp_path, monkeypatch):
    """The files lie in the working directory, beside the script that saved them."""
    with zipfile.ZipFile(FOLDER / "files" / "agents" / f"{request.param}.zip") as archive:
        archive.extractall(tmp_path)
    (tmp_path / "agents.py").write_bytes((FOLDER / "agents.py").read_bytes())
    monkeypatch.chdir(tmp_path)
    return dict(np.load("expected.npz"))


@pytest.fixture(params=["convert", "shims"])
def usable(request):
    """Gives the file to load in place of an old one."""

    def converted(name):
        assert main(["convert", name, f"new-{name}", *["--trust"] * ("own" in name)]) == 0
        return f"new-{name}"

    if request.param == "convert":
        yield converted
        return
    with shims.install(gym="0.21"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield lambda name: name


def loaded(name, file):
    kind = name.partition("-")[0]
    env = gymnasium.make("CartPole-v1" if name in ("PPO", "DQN", "QRDQN") else "MountainCarContinuous-v0")
    return (getattr(sb3, kind, None) or getattr(contrib, kind)).load(file, env)


def assert_acts_alike(model, name, expected):
    seen = expected["observations"][:, : model.observation_space.shape[0]]
    np.testing.assert_allclose(model.predict(seen, deterministic=True)[0], expected[name], atol=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_the_old_actions_and_trains_on(name, expected, usable):
    model = loaded(name, usable(f"{name}.zip"))
    assert_acts_alike(model, name, expected)
    assert [model.lr_schedule(each) for each in PROGRESS] == list(expected[f"{name} rates"])
    if name == "PPO":
        assert [model.clip_range(each) for each in PROGRESS] == list(expected["clip ranges"])
    optimizer = (getattr(model, "actor", None) or model.policy).optimizer
    assert optimizer.state
    assert all(each.shape in (weight.shape, ()) for weight, state in optimizer.state.items() for each in state.values())
    before, steps = torch.nn.utils.parameters_to_vector(model.policy.parameters()).clone(), model.num_timesteps
    model.learn(32, reset_num_timesteps=False)
    assert model.num_timesteps >= steps + 32
    assert not torch.nn.utils.parameters_to_vector(model.policy.parameters()).equal(before)


def test_statistics_a_buffer_and_a_policy(expected, usable):
    env = VecNormalize.load(usable("statistics.pkl"), make_vec_env("CartPole-v1"))
    np.testing.assert_allclose(env.normalize_obs(expected["observations"]), expected["normalized"], rtol=1e-6)
    env.reset()
    env.step([0])
    sb3.PPO.load(usable("PPO.zip"), env)
    assert_acts_alike(sb3.sac.MlpPolicy.load(usable("policy.pt")), "SAC", expected)
    model = loaded("SAC", usable("SAC.zip"))
    model.load_replay_buffer(usable("buffer.pkl"))
    assert np.array_equal(model.replay_buffer.observations, expected["buffer"])
    assert model.learn(8, reset_num_timesteps=False).replay_buffer.size() == 40


def assert_is_held(held, space=SPACE):
    assert held["space"] == space
    assert held["space"].contains(held["space"].sample())
    assert held["table"].tolist() == [[0, 3], [1, 4], [2, 5]]


READERS = {
    "pkl": lambda name: pickle.loads(Path(name).read_bytes()),
    "cloudpickle": lambda name: pickle.loads(Path(name).read_bytes()),
    "npy": lambda name: np.load(name, allow_pickle=True).item(),
    "npz": lambda name: np.load(name, allow_pickle=True)["held"].item(),
    "pt": lambda name: torch.load(name, weights_only=False),
}


@pytest.mark.parametrize("suffix", READERS)
def test_spaces_in_any_pickle(suffix, expected, usable):
    assert_is_held(READERS[suffix](usable(f"spaces.{suffix}")))


def test_a_file_of_joblib_becomes_a_plain_pickle(expected):
    assert main(["convert", "spaces.joblib", "plain"]) == main(["convert", "spaces.joblib.z", "packed"]) == 0
    assert_is_held(pickle.loads(Path("plain").read_bytes()))
    assert_is_held(pickle.loads(zlib.decompress(Path("packed").read_bytes())))


def test_the_helpers_that_a_rewrite_calls(expected):
    assert_is_held(load_pickle(Path("spaces.pkl").read_bytes()))
    assert_acts_alike(loaded("PPO", compat.converted("PPO")), "PPO", expected)
    model = loaded("SAC", compat.converted(io.BytesIO(Path("SAC.zip").read_bytes())))
    assert_acts_alike(model, "SAC", expected)
    model.save("today")
    for same in ("today", "absent", Path("expected.npz"), {}):
        assert compat.converted(same) is same


def test_a_model_of_cartpole_takes_an_env_with_the_old_bounds_too(expected):
    env = gymnasium.make("CartPole-v1").unwrapped
    high = np.nan_to_num(env.observation_space.high)
    env.observation_space = gymnasium.spaces.Box(-high, high)
    sb3.DQN.load(compat.converted("DQN.zip"), env).save("again")
    assert type(sb3.DQN.load("again", env).observation_space) is gymnasium.spaces.Box


def test_convert_needs_no_torchrl_and_its_files_no_rl_migrate(expected):
    code = """if True:
        import sys
        sys.modules.update(torchrl=None, tensordict=None)
        from rl_migrate.cli.main import main
        assert main(["convert", "PPO.zip", "new.zip"]) == main(["convert", "spaces.pkl", "new.pkl"]) == 0
        sys.modules.update({name: None for name in sys.modules if name.startswith("rl_migrate")})
        import stable_baselines3
        stable_baselines3.PPO.load("new.zip", stable_baselines3.common.env_util.make_vec_env("CartPole-v1")).learn(16)
    """
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_schedule_without_its_source_acts_but_does_not_train(expected, capsys):
    source = Path("agents.py")
    source.write_text(source.read_text().replace("def looping", "def another"))
    assert main(["convert", "--trust", "PPO-own.zip", "new.zip"]) == 0
    assert "the function looping" in capsys.readouterr().err
    model = loaded("PPO-own", "new.zip")
    assert_acts_alike(model, "PPO-own", expected)
    with pytest.raises(RuntimeError, match="custom_objects"):
        model.learn(16)


def with_setting(key, pickled):
    with zipfile.ZipFile("DQN.zip") as old, zipfile.ZipFile("bad.zip", "w") as new:
        data = json.loads(old.read("data")) | {key: {":serialized:": base64.b64encode(pickled).decode()}}
        for name in old.namelist():
            new.writestr(name, json.dumps(data) if name == "data" else old.read(name))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: Path("PPO-own.zip").rename("bad.zip"), "--trust"),
        (lambda: with_setting("seed", b"cos\nmkdir\n(Vmade\ntR."), "os.mkdir, which is not on the allow-list"),
        (lambda: with_setting("seed", b"\x80\x04]"), "cut off"),
        (lambda: Path("bad.zip").write_bytes(Path("DQN.zip").read_bytes()[:2000]), "model is cut off"),
    ],
)
def test_a_refusal_names_the_file_and_changes_nothing(spoil, cause, expected, capsys):
    spoil()
    before = snapshot(Path()), sorted(Path().iterdir())
    assert main(["convert", "bad.zip", "new.zip"]) == 2
    error = capsys.readouterr().err
    assert "bad.zip" in error
    assert cause in error
    assert (snapshot(Path()), sorted(Path().iterdir())) == before
