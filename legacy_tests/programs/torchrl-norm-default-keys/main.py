"""Normalises observations with statistics from an earlier run."""
import contextlib
import io

import torch
from torchrl.envs import ObservationNorm, TransformedEnv
from torchrl.envs.libs.gym import GymEnv

STATS = {"loc": torch.tensor([0.0, 0.1, 0.0, -0.1]), "scale": torch.tensor([0.1, 0.5, 0.1, 0.8])}


def make_env(stats):
    with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
        env = TransformedEnv(GymEnv("CartPole-v1"))
    env.append_transform(ObservationNorm(loc=stats["loc"], scale=stats["scale"], standard_normal=True))
    return env


def always_left(td):
    return td.set("action", torch.tensor([1, 0]))


env = make_env(STATS)
env.set_seed(8)
data = env.rollout(3, always_left)
print([round(x, 3) for x in data["observation"][0].tolist()])
print([round(x, 3) for x in data["next", "observation"][-1].tolist()])
