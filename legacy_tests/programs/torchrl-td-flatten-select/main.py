"""Turns nested training statistics into columns for a log."""
import torch
from torchrl.data import TensorDict

COLUMNS = ["loss", "grad_norm", "entropy"]


def make_stats(step):
    loss = TensorDict({"actor": torch.tensor([1.0 / step]), "critic": torch.tensor([2.0 * step])}, [])
    return TensorDict({"loss": loss, "grad_norm": torch.tensor([0.5]), "time": torch.tensor([0.1])}, [])


def row(stats):
    # Not every algorithm reports every column.
    flat = stats.select(*COLUMNS).flatten_keys()
    return {key: round(flat[key].item(), 3) for key in sorted(flat.keys())}


for step in (1, 4):
    print(row(make_stats(step)))

flat = make_stats(2).flatten_keys()
print(flat["loss,actor"].item())
print(flat.unflatten_keys()["loss"]["critic"].item())
print(sorted(make_stats(2).flatten_keys("/").keys()))
