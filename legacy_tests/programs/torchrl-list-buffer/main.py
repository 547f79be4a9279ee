import numpy as np
import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, ListStorage, ReplayBuffer, SliceSampler, TensorDictReplayBuffer

buffer = ReplayBuffer(storage=ListStorage(10))
buffer.add((np.ones(2), 1, 0.5, False))
print([each.tolist() for each in buffer.sample(2)])

torch.manual_seed(0)
slices = TensorDictReplayBuffer(storage=LazyTensorStorage(10), sampler=SliceSampler(slice_len=3), batch_size=3)
data = TensorDict({"count": torch.arange(6), ("next", "done"): torch.arange(6).unsqueeze(-1) == 5}, [6])
slices.extend(data.set(("collector", "traj_ids"), torch.arange(6) // 3))
print(sorted({int(slices.sample()["count"][0]) for _ in range(40)}))
