"""The three Gaussian families, scoring the same actions."""
import torch
from torchrl.modules import IndependentNormal, TanhNormal, TruncatedNormal


def rounded(tensor):
    return [round(x, 3) for x in tensor.flatten().tolist()]


loc = torch.tensor([[0.5], [3.0]])
scale = torch.tensor([[1.0], [2.0]])
action = torch.tensor([[0.25], [0.75]])

distributions = {
    "independent": IndependentNormal(loc, scale),
    "truncated": TruncatedNormal(loc, scale, min=-4.0, max=4.0),
    "tanh": TanhNormal(loc, scale, min=0.0, max=4.0),
    "tanh, raw loc": TanhNormal(loc, scale, min=-4.0, max=4.0, tanh_loc=False),
}
for name, dist in distributions.items():
    print(name, rounded(dist.log_prob(action)))
