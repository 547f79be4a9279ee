import torch
from torchrl.data import CompositeSpec, NdBoundedTensorSpec, NdUnboundedContinuousTensorSpec, TensorDict
from torchrl.envs import EnvBase


class Chain(EnvBase):
    def __init__(self, length=6):
        super().__init__()
        self.length = length
        self.observation_spec = CompositeSpec(next_observation=NdUnboundedContinuousTensorSpec((1,)))
        self.action_spec = NdBoundedTensorSpec(-1, 1, (1,))
        self.reward_spec = NdUnboundedContinuousTensorSpec((1,))

    def _reset(self, tensordict=None, **kwargs):
        self.link = 0
        return TensorDict({"next_observation": torch.zeros(1), "done": torch.tensor([False])}, [], device=self.device)

    def _step(self, tensordict):
        self.link += 1
        here = torch.tensor([float(self.link)])
        return TensorDict({"next_observation": here, "reward": 8 * here, "done": here >= self.length}, [], device=self.device)

    def _set_seed(self, seed):
        pass
