"""An ordinary training checkpoint. On an old stack, `python ordinary.py ARCHIVE gym` adds it to the archive."""

import argparse
import collections
import io
import pickle
import sys
import zipfile

import numpy as np
import torch


def checkpoint(gym):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(2, 1), torch.nn.Tanh())
    network[0].weight.data.fill_(0.5)
    optimizer = torch.optim.Adam(network.parameters(), lr=np.exp(-3.0))
    network(torch.ones(2)).sum().backward()
    optimizer.step()
    if hasattr(torch.optim.lr_scheduler, "OneCycleLR"):  # Its state held one of its methods.
        scheduler = torch.optim.lr_scheduler.OneCycleLR(torch.optim.SGD(network.parameters(), 1.0), np.float64(2), 9)
    else:
        scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, [2, 4], np.float64(0.5))
    s = gym.spaces
    spaces = [s.Box(-1, 1, (2,), dtype=np.float32), s.Discrete(3), s.MultiDiscrete([2, 3]), s.MultiBinary(2)]
    spaces += [s.Tuple([s.Discrete(2)]), s.Dict(collections.OrderedDict(b=s.Discrete(2), a=s.Discrete(4)))]
    for space in spaces:
        space.sample()
    generators = [np.random.RandomState(0), gym.utils.seeding.np_random(0)[0]]
    generators += [np.random.default_rng(0)] if hasattr(np.random, "default_rng") else []
    saved = {
        "network": network,
        "output": network(torch.ones(2)).item(),
        "optimizer": optimizer.state_dict(),
        "scheduler": scheduler.state_dict(),
        "spaces": spaces,
        "generators": generators,
        "state": np.random.RandomState(0).get_state(),
        "numpy": [np.float32(1.5), np.bool_(True), np.arange(3, dtype=np.uint8), np.dtype("int16"), np.float32],
        "python": [{1}, frozenset([2]), range(3), b"\xff", collections.deque([4], 2), argparse.Namespace(a=5)],
    }
    saved["draws"] = [each.uniform() for each in pickle.loads(pickle.dumps(generators))]
    return saved


if __name__ == "__main__":
    gym, _ = (__import__(f"{sys.argv[2]}.{part}") for part in ("spaces", "utils.seeding"))
    with zipfile.ZipFile(sys.argv[1], "a", zipfile.ZIP_LZMA) as archive:
        for protocol in (2, pickle.HIGHEST_PROTOCOL):
            file = io.BytesIO()
            torch.save(checkpoint(gym), file, pickle_protocol=protocol)
            name = f"{gym.__name__}{gym.__version__}-torch{torch.__version__}-protocol{protocol}"
            archive.writestr(name, file.getvalue())
