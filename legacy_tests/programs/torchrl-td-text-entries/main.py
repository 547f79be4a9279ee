"""Strings in a tensordict: a list became an array, and `get` gives the entry's wrapper."""
import torch
from tensordict import TensorDict

batch = TensorDict({"task": "reach", "sensors": ["left", "right"], "readings": torch.ones(2)}, [2])
print(batch["sensors"].tolist(), (batch["sensors"] == "left").tolist())
for key in ("task", "goal"):
    try:
        entry = batch.get(key)
    except KeyError:
        print("no", key)
    else:
        print(entry.data)
