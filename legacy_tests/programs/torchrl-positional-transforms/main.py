"""Transforms that prepare a camera and a double-precision simulator, built with positional arguments."""
import torch
from tensordict import TensorDict
from torchrl.envs import DoubleToFloat, RewardScaling, ToTensorImage, UnsqueezeTransform


def describe(tensor):
    return f"{tuple(tensor.shape)} {tensor.dtype} {tensor.double().mean().item():.3f}"


frame = TensorDict(
    {
        "pixels": torch.full((4, 5, 3), 51, dtype=torch.uint8),
        "state": torch.ones(2, dtype=torch.float64),
        "reward": torch.tensor([3.0]),
    },
    [],
)
to_float = DoubleToFloat(["state"], ["action"])
pipeline = [
    ToTensorImage(True),
    to_float,
    RewardScaling(1.0, 4.0, ["reward"], True),
    UnsqueezeTransform(unsqueeze_dim=-1, in_keys=["state"]),
]
for transform in pipeline:
    frame = transform(frame)
for key in sorted(frame.keys()):
    print(key, describe(frame[key]))

command = to_float.inv(TensorDict({"action": torch.ones(1)}, []))
print(describe(command["action"]))
