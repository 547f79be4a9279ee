"""The preprocessing of a state-based agent."""
import contextlib
import io

import torch
from torchrl.envs import (
    CatTensors,
    Compose,
    ObservationNorm,
    RewardScaling,
    TransformedEnv,
)
from torchrl.envs.libs.gym import GymEnv

OBS_KEY = "next_observation_vector"


def make_env(stats):
    transforms = Compose(
        CatTensors(keys_in=["next_observation"], out_key=OBS_KEY),
        ObservationNorm(stats["loc"], stats["scale"], [OBS_KEY], True),
        RewardScaling(loc=-1.0, scale=0.5, keys_in=["reward"]),
    )
    with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
        return TransformedEnv(GymEnv("CartPole-v1"), transforms)


def always_left(td):
    return td.set("action", torch.tensor([1, 0]))


def show(tensor):
    print(tuple(tensor.shape), [round(x, 3) for x in tensor.flatten().tolist()])


env = make_env({"loc": torch.tensor([0.1, 0.0, -0.1, 0.0]), "scale": torch.tensor([2.0, 1.0, 0.5, 4.0])})
env.set_seed(3)
data = env.rollout(max_steps=3, policy=always_left)
show(data["observation_vector"][0])
show(data["next_observation_vector"][-1])
show(data["reward"])
