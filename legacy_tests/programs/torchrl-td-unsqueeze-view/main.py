"""Runs a batched policy on a single observation."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule


def make_policy():
    net = torch.nn.Sequential(torch.nn.Flatten(1), torch.nn.Linear(4, 2, bias=False))
    net[1].weight.data = torch.arange(8.0).view(2, 4) / 10
    return TensorDictModule(net, in_keys=["observation"], out_keys=["action"])


policy = make_policy()
td = TensorDict({"observation": torch.ones(2, 2)}, [])
with torch.no_grad():
    policy(td.unsqueeze(0))
print(sorted(td.keys()))
print([round(x, 3) for x in td["action"].tolist()])
