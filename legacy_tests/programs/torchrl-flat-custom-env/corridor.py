import torch
from torchrl.data import CompositeSpec, NdBoundedTensorSpec, NdUnboundedContinuousTensorSpec, TensorDict
from torchrl.envs import EnvBase


class Corridor(EnvBase):
    """Walk to the far end, paying for speed."""

    def __init__(self, length, device="cpu"):
        super().__init__(device=device)
        self.length = length
        self.observation_spec = CompositeSpec(
            next_position=NdUnboundedContinuousTensorSpec((1,)),
            next_fuel=NdUnboundedContinuousTensorSpec((1,)),
        )
        self.action_spec = NdBoundedTensorSpec(-2.0, 2.0, (1,))
        self.reward_spec = NdUnboundedContinuousTensorSpec((1,))

    def _reset(self, tensordict=None, **kwargs):
        self.position, self.fuel = torch.zeros(1), torch.full((1,), 10.0)
        return TensorDict({"next_position": self.position, "next_fuel": self.fuel}, batch_size=[])

    def _step(self, tensordict):
        move = tensordict.get("action")
        self.position = self.position + move
        self.fuel = self.fuel - move**2
        out = TensorDict({"reward": -(move**2), "done": self.position >= self.length}, batch_size=[])
        out.set("next_position", self.position)
        out.set("next_fuel", self.fuel)
        return out

    def _set_seed(self, seed):
        self.rng = torch.Generator().manual_seed(seed)
