"""Saves tiny agents with the installed Stable-Baselines3 1.x: `python -m tests.compat.stored.agents`. Needs joblib.

It runs as `__main__`, so cloudpickle saves the schedules and the extractor below with their bytecode.
"""

import math
import pickle
import tempfile
import zipfile
from pathlib import Path

import cloudpickle
import gym
import joblib
import numpy as np
import stable_baselines3 as sb3
import torch
from sb3_contrib import QRDQN, TQC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize

PROGRESS = (1, 0.8, 0.6, 0.3, 0)


def linear(first):
    return lambda left: left * first


def stepped(left):
    rate = 0.2
    if 0.5 < left <= 0.9:
        rate *= math.cos(left)
    elif left < 0.1 or left == 1:
        return max(0.05, rate - left)
    return rate


def looping(left):
    rate = 0.001
    for border in (0.7, 0.4):
        rate /= 2 if left < border else 1
    return rate


class Extractor(BaseFeaturesExtractor):
    def __init__(self, space: gym.spaces.Box):
        super().__init__(space, 3)
        self.layer = torch.nn.Linear(space.shape[0], 3)

    def forward(self, observations):
        return torch.tanh(self.layer(observations))


def models():
    discrete, continuous, small = "CartPole-v1", "MountainCarContinuous-v0", {"net_arch": [4]}
    own = {"features_extractor_class": Extractor}
    on = {"n_steps": 16, "batch_size": 8, "n_epochs": 1, "seed": 0}
    off = {"learning_starts": 8, "buffer_size": 64, "batch_size": 8, "seed": 0, "train_freq": 4, "gradient_steps": 1}
    branches = {"pi": [4], "vf": [3]}
    layers = {"net_arch": [5, branches] if sb3.__version__ < "1.8" else branches, "activation_fn": torch.nn.ReLU}
    yield "PPO", sb3.PPO("MlpPolicy", discrete, linear(0.01), clip_range=stepped, policy_kwargs=layers, **on)
    yield "PPO-list", sb3.PPO("MlpPolicy", continuous, policy_kwargs={"net_arch": [4, 3]}, **on)
    yield "PPO-own", sb3.PPO("MlpPolicy", continuous, looping, policy_kwargs={**small, **own}, **on)
    yield "A2C", sb3.A2C("MlpPolicy", continuous, use_sde=True, policy_kwargs={"net_arch": [branches]}, seed=0)
    yield "DQN", sb3.DQN("MlpPolicy", discrete, policy_kwargs=dict(small), **off)
    yield "QRDQN", QRDQN("MlpPolicy", discrete, policy_kwargs={**small, "n_quantiles": 3}, **off)
    yield "SAC", sb3.SAC("MlpPolicy", continuous, policy_kwargs=dict(small), **off)
    yield "SAC-own", sb3.SAC("MlpPolicy", continuous, policy_kwargs={**small, **own}, **off)
    yield "TQC", TQC("MlpPolicy", continuous, policy_kwargs={**small, "n_quantiles": 3}, **off)
    noise = NormalActionNoise(np.zeros(1), np.ones(1))
    yield "TD3", sb3.TD3("MlpPolicy", continuous, action_noise=noise, policy_kwargs=dict(small), **off)


def record(folder):
    expected = {"observations": np.random.RandomState(0).normal(0, 2, (100, 4)).astype("float32")}
    for name, model in models():
        model.learn(32).save(folder / f"{name}.zip")
        seen = expected["observations"][:, : model.observation_space.shape[0]]
        expected[name] = model.predict(seen, deterministic=True)[0]
        expected[f"{name} rates"] = [model.lr_schedule(each) for each in PROGRESS]
        if name == "SAC":
            model.save_replay_buffer(folder / "buffer.pkl")
            model.policy.save(folder / "policy.pt")
            expected["buffer"] = model.replay_buffer.observations
    expected["clip ranges"] = [stepped(each) for each in PROGRESS]
    env = VecNormalize(make_vec_env("CartPole-v1", seed=0))
    env.reset()
    for step in range(8):
        env.step([step % 2])
    env.save(folder / "statistics.pkl")
    expected["normalized"] = env.normalize_obs(expected["observations"])
    np.savez(folder / "expected.npz", **expected)

    parts = {
        "box": gym.spaces.Box(-1, 2, (2,)),
        "one": gym.spaces.Discrete(3),
        "many": gym.spaces.MultiDiscrete([2, 3]),
    }
    held = {"space": gym.spaces.Dict(parts), "table": np.arange(6.0).reshape(2, 3).T}
    held["space"].seed(0)
    (folder / "spaces.pkl").write_bytes(pickle.dumps(held))
    (folder / "spaces.cloudpickle").write_bytes(cloudpickle.dumps(held))
    joblib.dump(held, folder / "spaces.joblib")
    joblib.dump(held, folder / "spaces.joblib.z")
    np.save(folder / "spaces.npy", held)
    np.savez(folder / "spaces.npz", held=held, plain=np.arange(3))
    torch.save(held, folder / "spaces.pt")


if __name__ == "__main__":
    target = Path(__file__).parent / "files" / "agents" / f"{sb3.__version__}.zip"
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        record(Path(scratch))
        for file in sorted(Path(scratch).iterdir()):
            archive.write(file, file.name)
