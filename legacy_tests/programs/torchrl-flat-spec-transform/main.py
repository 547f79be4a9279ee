"""Adds a feature to the observations, and declares it in the spec."""
import contextlib
import io

import torch
from torchrl.data import NdUnboundedContinuousTensorSpec
from torchrl.envs import TransformedEnv
from torchrl.envs.libs.gym import GymEnv
from torchrl.envs.transforms import Transform


class Energy(Transform):
    inplace = False

    def __init__(self):
        super().__init__(keys_in=["next_observation"], keys_out=["next_energy"])

    def _apply_transform(self, obs):
        return 100 * obs[..., 1::2].pow(2).sum(-1, keepdim=True)

    def transform_observation_spec(self, observation_spec):
        observation_spec["next_energy"] = NdUnboundedContinuousTensorSpec((1,))
        return observation_spec


with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
    env = TransformedEnv(GymEnv("CartPole-v1"), Energy())
env.set_seed(7)

names = sorted(key[5:] for key in env.observation_spec.keys())
print(names)

data = env.rollout(3, lambda td: td.set("action", torch.tensor([1, 0])))
print([round(x, 2) for x in data["energy"].flatten().tolist()])
print([round(x, 2) for x in data["next_energy"].flatten().tolist()])

first = env.reset(execute_step=False)
print(round(first["next_energy"].item(), 2))
