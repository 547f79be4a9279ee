"""Keeps observations on disk, inside a typed record."""
import torch
from tensordict import MemmapTensor
from tensordict.prototype import tensorclass


@tensorclass
class Dataset:
    frames: torch.Tensor
    labels: torch.Tensor


def allocate(size):
    return Dataset(
        frames=MemmapTensor(size, 2, 2, dtype=torch.uint8),
        labels=MemmapTensor.from_tensor(torch.arange(size)),
        batch_size=[size],
    )


data = allocate(3)
for i in range(3):
    data.frames[i] = torch.full((2, 2), 10 * i, dtype=torch.uint8)
print(tuple(data.frames.shape), data.frames.dtype)
batch = data[torch.tensor([2, 1])]
print(batch.frames.sum().item(), batch.labels.tolist())
