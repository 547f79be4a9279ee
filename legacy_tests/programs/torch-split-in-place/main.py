"""A Gaussian policy that bounds and scales the parts of one output in place."""

import torch

weight = (torch.arange(12.0).view(2, 6) / 4 - 1).requires_grad_()
states = torch.tensor([[1.0, -0.5], [0.25, 2.0]])


def heads(states):
    return states.mm(weight).chunk(2, dim=-1)


for _ in range(3):
    mean, log_std = heads(states)
    loss = (mean.pow(2) * log_std.clamp_(-0.5, 0.5).exp()).mean()
    value, rest = torch.split(states.mm(weight), [1, 5], dim=1)
    rest *= 0.1
    (loss + value.mean() + rest.sum()).backward()
    with torch.no_grad():
        weight -= 0.1 * weight.grad
        weight.grad.zero_()
    print([round(each, 4) for each in weight[0].tolist()])
