"""Stacks the last observations so that a feed-forward policy can see motion."""
import contextlib
import io

import torch
from torchrl.envs import CatFrames, TransformedEnv
from torchrl.envs.libs.gym import GymEnv


def make_env():
    with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
        return TransformedEnv(GymEnv("CartPole-v1"), CatFrames(cat_dim=-1, in_keys=["observation"]))


def always_right(td):
    return td.set("action", torch.tensor([0, 1]))


env = make_env()
env.set_seed(4)
print(tuple(env.observation_spec["observation"].shape))
data = env.rollout(5, always_right)
frames = data["next", "observation"].view(5, 4, 4)
print(tuple(data["observation"].shape))
# The spread of the speeds in a full stack, whichever way it is ordered.
for stack in frames[2:]:
    print([round(x, 3) for x in stack[:, 1].sort().values.tolist()])
print([round(x, 3) for x in data["observation"][0].view(4, 4)[:, 1].tolist()])
