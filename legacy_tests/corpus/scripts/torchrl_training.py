"""Trains PPO on CartPole with TorchRL. Prints where that is, the weights before and after, and the losses."""

import json

import torch
import torchrl
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymEnv
from torchrl.modules import OneHotCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss

torch.manual_seed(0)
env = GymEnv("CartPole-v1")
env.set_seed(0)
logits = TensorDictModule(torch.nn.Linear(4, 2), in_keys=["observation"], out_keys=["logits"])
actor = ProbabilisticActor(logits, in_keys=["logits"], distribution_class=OneHotCategorical, return_log_prob=True)
loss = ClipPPOLoss(actor, ValueOperator(torch.nn.Linear(4, 1), in_keys=["observation"]))
optimizer = torch.optim.Adam(loss.parameters(), lr=0.01)

before, losses = logits.module.weight.tolist(), []
for batch in Collector(env, actor, frames_per_batch=100, total_frames=500):
    parts = loss(batch)
    total = parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]
    optimizer.zero_grad()
    total.backward()
    optimizer.step()
    losses.append(total.item())
print(json.dumps({"file": torchrl.__file__, "before": before, "after": logits.module.weight.tolist(), "log": losses}))
