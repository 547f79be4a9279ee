from unittest import mock

import torch
import torchrl.data as data
from tensordict.tensordict import TensorDict
from torch.distributions import Categorical
from torchrl.data import BoundedTensorSpec, CompositeSpec, DiscreteTensorSpec


class Inputs(CompositeSpec):
    def widths(self):
        return {key: int(spec.shape.numel()) for key, spec in self.items()}


def kind(spec: "data.TensorSpec") -> str:
    if isinstance(spec, (DiscreteTensorSpec, data.OneHotDiscreteTensorSpec)):
        return f"{spec.space.n} choices"
    return "box" if isinstance(spec, BoundedTensorSpec) else "free"


torque = BoundedTensorSpec(minimum=-2.0, maximum=2.0, shape=(2,))
inputs = Inputs(torque=torque, gear=DiscreteTensorSpec(3), lane=data.OneHotDiscreteTensorSpec(4))
print(inputs.widths(), [kind(spec) for spec in inputs.values()])
print(torque.space.minimum.tolist(), torque.project(torch.tensor([5.0, -0.5])).tolist())
print(Categorical(probs=torch.tensor([0.0, 1.0])).sample().item())

batch = TensorDict({"a": torch.ones(2)}, [2])
batch.rename_key("a", "b")
print(list(batch.keys()))

with mock.patch("torchrl.data.DiscreteTensorSpec.rand", return_value="patched"):
    print(inputs["gear"].rand())
