"""Stacks of parameters that follow the optimizer, copies that do not, and the ways to pass them to a module."""

import copy

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictSequential, make_functional
from torch import nn
from torchrl.objectives import LossModule


def network():
    return TensorDictSequential(TensorDictModule(nn.Linear(1, 1), ["x"], ["y"]))


def data():
    return TensorDict({"x": torch.ones(1)}, [])


def descend(optimizer, value):
    optimizer.zero_grad()
    (value - 2).pow(2).sum().backward()
    optimizer.step()
    return round(value.item(), 4)


def stack_and_target():
    first, second = network(), network()
    optimizer = torch.optim.SGD([*first.parameters(), *second.parameters()], lr=0.1)
    parts = []
    for member in (first, second):
        parts.append(make_functional(member))
    weights = torch.stack(parts)
    frozen = weights.detach()
    twin = copy.deepcopy(first)
    for _ in range(3):
        old = twin(data(), frozen[1])["y"]
        for own in weights.unbind(0):
            new = first(data(), own)["y"]
            print(round(old.item(), 4), descend(optimizer, new))


def parameters_of_the_stack():
    team = [nn.Linear(1, 1) for _ in range(2)]
    weights = torch.stack([make_functional(member) for member in team]).apply(nn.Parameter)
    optimizer = torch.optim.SGD(list(weights.values()), lr=0.1)
    for _ in range(2):
        value = team[0](torch.ones(1), weights[1])
        print(descend(optimizer, value))


def optional_parameters():
    policy = network()
    doubled = make_functional(policy, keep_params=True).apply(lambda weight: 2 * weight)

    def act(state, params=None):
        return policy(state, params=params)["y"]

    print(round(act(data()).item(), 4), round(act(data(), doubled).item(), 4))


class TwoCritics(LossModule):
    def __init__(self, left, right):
        super().__init__()
        self.convert_to_functional(left, "left", create_target_params=True)
        self.convert_to_functional(right, "right")
        self.stacks = [torch.stack([self.left_params, self.right_params])]

    def forward(self, batch):
        target = self.left(batch.clone(), self.target_left_params)["y"]
        value = self.left(batch.clone(), self.stacks[0][1])["y"]
        return value + target


def inside_a_loss():
    loss = TwoCritics(network(), network())
    optimizer = torch.optim.SGD(loss.parameters(), lr=0.1)
    print([descend(optimizer, loss(data())) for _ in range(3)])


torch.manual_seed(0)
stack_and_target()
parameters_of_the_stack()
optional_parameters()
inside_a_loss()
