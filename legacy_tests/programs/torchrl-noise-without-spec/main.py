"""Noise is clipped to the policy's spec where it has one, and is free where it has none."""

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.data import BoundedTensorSpec
from torchrl.envs.utils import ExplorationType, set_exploration_type
from torchrl.modules import Actor, AdditiveGaussianWrapper, OrnsteinUhlenbeckProcessWrapper


def show(policy, key="action", dtype=torch.float32):
    for mode in (ExplorationType.RANDOM, ExplorationType.MEAN):
        torch.manual_seed(1)
        with set_exploration_type(mode):
            action = policy(TensorDict({"observation": torch.full((2, 2), 5, dtype=dtype)}, [2]))[key]
        print(action.dtype, [round(each, 3) for each in action.flatten().tolist()])


torch.manual_seed(0)
bounded = Actor(nn.Linear(2, 2), spec=BoundedTensorSpec(-0.5, 0.5, (2,)))
free = Actor(nn.Linear(2, 2))
plain = TensorDictModule(nn.Linear(2, 2), ["observation"], ["action"])
for actor in (bounded, free, plain):
    show(AdditiveGaussianWrapper(actor, safe=False))
    show(OrnsteinUhlenbeckProcessWrapper(actor))

precise = TensorDictModule(nn.Linear(2, 2).double(), ["observation"], ["force"])
show(AdditiveGaussianWrapper(precise, action_key="force", safe=False), "force", torch.float64)
show(OrnsteinUhlenbeckProcessWrapper(plain, safe=False))
