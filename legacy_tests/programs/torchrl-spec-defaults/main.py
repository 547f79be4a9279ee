"""Describes the spaces of a small strategy game."""
import torch
from torchrl.data import (
    BinaryDiscreteTensorSpec,
    BoundedTensorSpec,
    CompositeSpec,
    DiscreteTensorSpec,
    MultOneHotDiscreteTensorSpec,
    NdBoundedTensorSpec,
    OneHotDiscreteTensorSpec,
    UnboundedContinuousTensorSpec,
)


def make_specs(device):
    return CompositeSpec(
        unit=OneHotDiscreteTensorSpec(3, device),
        orders=MultOneHotDiscreteTensorSpec([2, 3], device),
        flags=BinaryDiscreteTensorSpec(4),
        target=DiscreteTensorSpec(5),
        sensors=CompositeSpec(
            heading=BoundedTensorSpec(-3.0, 3.0, device),
            position=NdBoundedTensorSpec(0.0, 1.0, (2,), device),
            score=UnboundedContinuousTensorSpec(device, torch.float64),
        ),
    )


specs = make_specs("cpu")
for key in sorted(specs.keys(), key=str):
    sample = specs[key].rand((2,))
    print(key, tuple(sample.shape), sample.dtype)
print(int((1 - specs["unit"].rand()).sum()))
