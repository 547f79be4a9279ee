"""Stacks the steps of an episode, each labelled with its task."""
import torch
from tensordict import TensorDict


def episode(task, length):
    steps = [TensorDict({"t": torch.tensor(t), "task": task}, []) for t in range(length)]
    return torch.stack(steps)


for name, length in (("reach", 2), ("push", 3)):
    data = episode(name, length)
    print(f"{data['task']}: {data['t'].tolist()}")
