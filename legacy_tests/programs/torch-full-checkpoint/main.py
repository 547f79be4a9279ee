import argparse
import collections
import io

import numpy as np
import torch
from torch.optim.lr_scheduler import _LRScheduler


class Halving(_LRScheduler):
    def __init__(self, optimizer, last_epoch=-1, verbose=False):
        super().__init__(optimizer, last_epoch, verbose)

    def get_lr(self):
        return [rate / 2**self.last_epoch for rate in self.base_lrs]


network = torch.nn.Linear(1, 1)
optimizer = torch.optim.SGD(network.parameters(), lr=1.0)
schedule = Halving(optimizer)
optimizer.step()
schedule.step()

visits = collections.defaultdict(int, start=3)
file = io.BytesIO()
torch.save(
    {
        "network": network.state_dict(),
        "optimizer": optimizer.state_dict(),
        "args": argparse.Namespace(gamma=0.5, visits=visits),
        "returns": collections.deque([np.float32(1.5), np.int64(2)], maxlen=2),
        "mean": np.arange(3.0),
    },
    file,
)
file.seek(0)

checkpoint = torch.load(file, map_location="cpu")
network.load_state_dict(checkpoint["network"])
print(checkpoint["optimizer"]["param_groups"][0]["lr"], checkpoint["args"].gamma)
print(checkpoint["args"].visits["start"], checkpoint["args"].visits["goal"])
checkpoint["returns"].append(7)
print([float(each) for each in checkpoint["returns"]], checkpoint["mean"].tolist())
