"""A prioritized buffer keeps its priorities, and a script that wants only the weights can still open the file."""

import os

import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, TensorDictPrioritizedReplayBuffer

network = torch.nn.Linear(2, 1)
buffer = TensorDictPrioritizedReplayBuffer(alpha=1.0, beta=1.0, storage=LazyTensorStorage(4), batch_size=200)
if not os.path.exists("saved.pt"):  # saved.pt is part of the program: the old stack wrote it here.
    buffer.extend(TensorDict({"x": torch.arange(3.0)}, [3]))
    buffer.update_priority(torch.arange(3), torch.tensor([1.0, 2.0, 4.0]))
    torch.save({"network": network.state_dict(), "buffer": buffer.state_dict()}, "saved.pt")

network.load_state_dict(torch.load("saved.pt")["network"])
buffer.load_state_dict(torch.load("saved.pt")["buffer"])
buffer.extend(TensorDict({"x": torch.tensor([3.0])}, [1]))
sample = buffer.sample()
print(sorted({(x, round(weight, 2)) for x, weight in zip(sample["x"].flatten().tolist(), sample["_weight"].flatten().tolist())}))
