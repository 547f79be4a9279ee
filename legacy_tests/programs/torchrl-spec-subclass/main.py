"""A spec that can rescale actions, and an exploration rate that is set by hand."""
import torch
from torchrl.data import BoundedTensorSpec, OneHotDiscreteTensorSpec
from torchrl.modules import EGreedyModule


class Torque(BoundedTensorSpec):
    def rescale(self, unit):
        return self.space.low + unit * (self.space.high - self.space.low)


torque = Torque(-2.0, 6.0, (2,))
print(torque.rescale(torch.tensor([0.25, 1.0])).tolist())

greedy = EGreedyModule(OneHotDiscreteTensorSpec(3), eps_init=0.5, eps_end=0.1, annealing_num_steps=4)
greedy.step()
print(round(greedy.eps[0].item(), 3))
