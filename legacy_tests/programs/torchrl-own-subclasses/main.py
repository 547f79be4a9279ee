"""Subclasses whose constructors do not take the keywords of TorchRL's."""
from dataclasses import dataclass

import torch
from tensordict.nn import TensorDictModule
from torchrl.envs import ToTensorImage
from torchrl.modules import MLP
from torchrl.objectives import DDPGLoss


@dataclass(eq=False)
class Head(MLP):
    width: int

    def __post_init__(self):
        super().__init__(in_features=self.width, out_features=2)


@dataclass(eq=False)
class Scaled(ToTensorImage):
    factor: float

    def __post_init__(self):
        super().__init__(True)


class Cloning(DDPGLoss):
    def __init__(self, actor):
        super(DDPGLoss, self).__init__()
        self.convert_to_functional(actor, "actor_network")


print(len(Head(3)), Scaled(2.0).factor, Scaled(2.0).unsqueeze)
print(len(list(Cloning(TensorDictModule(torch.nn.Linear(1, 1), ["observation"], ["action"])).parameters())))
