"""Keeps the names of the sensors beside a batch of readings."""
import torch
from tensordict import TensorDict


def make_batch(readings):
    batch = TensorDict({"readings": readings}, batch_size=[len(readings)])
    batch["sensors"] = ["left", "right"]
    return batch


batch = make_batch(torch.tensor([[1.0, 2.0], [3.0, 4.0]]))
for row in batch.unbind(0):
    print({str(name): value for name, value in zip(row["sensors"], row["readings"].tolist())})
