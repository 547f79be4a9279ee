"""One-step advantages, by the module and by the function, kept in a buffer."""
import contextlib
import io

import torch
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import ValueOperator
from torchrl.objectives.value import TDEstimate
from torchrl.objectives.value.functional import td_advantage_estimate


def rounded(tensor):
    return [round(x, 3) for x in tensor.flatten().tolist()]


net = torch.nn.Linear(4, 1)
net.weight.data = torch.tensor([[1.0, 0.5, -2.0, 0.1]])
net.bias.data.fill_(3.0)
critic = ValueOperator(net, in_keys=["observation"])

env = GymEnv("CartPole-v1")
env.set_seed(9)
data = env.rollout(50, lambda td: td.set("action", torch.tensor([0, 1])))
TDEstimate(0.9, critic)(data)
print(rounded(data["advantage"][-3:]))

with torch.no_grad():
    value, next_value = net(data["observation"]), net(data["next", "observation"])
print(rounded(td_advantage_estimate(0.5, value, next_value, data["reward"], data["done"])[-3:]))

kept = data.select("observation", "advantage").to_tensordict()
kept.rename_key("advantage", "td_error")
kept.set_default("age", torch.zeros(len(kept), 1))
buffer = ReplayBuffer(4, storage=LazyTensorStorage(4), collate_fn=lambda batch: batch)
with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
    buffer.extend(kept[:3])
buffer.extend(kept[3:6])
sample = buffer.sample(2)
print(len(buffer), tuple(sample["td_error"].shape), tuple(sample["age"].shape))
