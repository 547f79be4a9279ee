import numpy as np
import torch
from tensordict import TensorDict
from tensordict.prototype import tensorclass
from torchrl.data import (
    BoundedTensorSpec,
    DiscreteTensorSpec,
    LazyMemmapStorage,
    LazyTensorStorage,
    ReplayBuffer,
    TensorDictReplayBuffer,
    UnboundedDiscreteTensorSpec,
)
from torchrl.data.replay_buffers import RandomSampler


@tensorclass
class Step:
    position: torch.Tensor


class Marking(RandomSampler):
    def mark_update(self, index):
        self.marked = len(index)


steps = TensorDictReplayBuffer(storage=LazyMemmapStorage(4))
steps.extend(Step(position=torch.ones(3, 2), batch_size=[3]))
print(steps.sample(2).position.clone().tolist())

listed = TensorDictReplayBuffer(storage=LazyTensorStorage(4))
listed.extend([TensorDict({"count": torch.tensor([count])}, []) for count in range(3)])
print(listed[torch.arange(3)]["count"].tolist())

sampler = Marking()
plain = ReplayBuffer(storage=LazyTensorStorage(4), sampler=sampler)
index = plain.extend(torch.zeros(3, 2))
print(index.astype(float), sampler.marked)

box, state, action = BoundedTensorSpec(-1, 1, (2,)), np.zeros(2, np.float32), torch.tensor([3.0, 0.5])
first = box.encode(state)
state += 1
box.project(action)
print(first.tolist(), action.tolist())
print(DiscreteTensorSpec(3).to_one_hot(torch.tensor([1])).tolist(), UnboundedDiscreteTensorSpec((1,)).zero().dtype)
