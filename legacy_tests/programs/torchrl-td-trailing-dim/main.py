"""Importance-weighted errors, one for each row of a batch."""
import torch
from tensordict import TensorDict


def make_batch():
    return TensorDict(
        {
            "features": torch.arange(6.0).view(3, 2),
            "weight": torch.tensor([1.0, 0.5, 0.25]),
        },
        batch_size=[3],
    )


batch = make_batch()
batch["target"] = torch.tensor([0.0, 2.0, 4.0])
prediction = batch["features"].sum(-1, keepdim=True)
error = (prediction - batch["target"]) * batch["weight"]
print(tuple(error.shape), round(error.pow(2).mean().item(), 4))
