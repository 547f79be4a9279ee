"""Evaluates a network with the average of two snapshots of its weights."""
import torch
from tensordict import TensorDict


def make_net(value):
    net = torch.nn.Linear(2, 1)
    for parameter in net.parameters():
        torch.nn.init.constant_(parameter, value)
    return net


early = TensorDict.from_module(make_net(1.0)).data
late = TensorDict.from_module(make_net(2.0)).data
average = (early + late) / 2

target = make_net(0.0)
average.to_module(target)
out = target(torch.ones(2))
print(out.item(), out.requires_grad)
print("trainable", len(list(target.parameters())))
