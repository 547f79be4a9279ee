import numpy as np
import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, TensorDictPrioritizedReplayBuffer

np.random.seed(0)
torch.manual_seed(0)
buffer = TensorDictPrioritizedReplayBuffer(alpha=0.5, beta=1.0, storage=LazyTensorStorage(8))
buffer.extend(TensorDict({"count": torch.arange(2)}, [2]))
buffer.update_priority(torch.arange(2), torch.tensor([1.0, 16.0]))
buffer.extend(TensorDict({"count": torch.tensor([2])}, [1]))
sample = buffer.sample(300)
print(sorted({(int(count), round(float(weight), 3)) for count, weight in zip(sample["count"], sample["_weight"])}))
