import numpy as np
import torch
from tensordict import TensorDict, make_tensordict, merge_tensordicts
from tensordict.prototype import tensorclass


@tensorclass
class Batch:
    obs: torch.Tensor
    level: int
    bounds: np.ndarray
    labels: list
    extra: torch.Tensor = None


batch = Batch(obs=torch.ones(3, 2), level=2, bounds=np.array([0, 5]), labels=["x", "y", "z"], batch_size=[3])
first = batch[:2].clone()
print(first.level, type(first.bounds).__name__, first.labels)
print(sorted(first.keys()), sorted(first.to_dict()), len(list(first.values())))

data = TensorDict.from_dict({"obs": torch.arange(10.0).reshape(5, 2), "index": torch.arange(5)})
print(data.batch_size, make_tensordict(index=torch.arange(4)).batch_size)
print([part["index"].tolist() for part in data.chunk(4)])
merged = merge_tensordicts(TensorDict({"rate": 1.0}, []), TensorDict({"rate": 2.0}, []))
print(merged["rate"], TensorDict({"limits": (0.5, 1.5)}, [])["limits"].dtype)
