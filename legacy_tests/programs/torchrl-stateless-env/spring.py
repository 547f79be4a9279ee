import torch
from tensordict.tensordict import TensorDict
from torchrl.data import BoundedTensorSpec, CompositeSpec, UnboundedContinuousTensorSpec
from torchrl.envs import EnvBase


class Spring(EnvBase):
    """All the state travels in the tensordict."""

    batch_locked = False

    def __init__(self, stiffness, device="cpu"):
        super().__init__(device=device, batch_size=[])
        self.device = torch.device(device)
        self.stiffness = stiffness
        self._make_spec()

    def _make_spec(self):
        self.observation_spec = CompositeSpec(
            x=UnboundedContinuousTensorSpec(shape=(1,)),
            v=BoundedTensorSpec(minimum=-5.0, maximum=5.0, shape=(1,)),
            shape=(),
        )
        self.input_spec = self.observation_spec.clone()
        self.action_spec = BoundedTensorSpec(minimum=-0.3, maximum=0.25, shape=(1,))
        self.reward_spec = UnboundedContinuousTensorSpec(shape=(1,))

    def _reset(self, tensordict):
        return TensorDict({"x": torch.ones(1), "v": torch.zeros(1)}, [])

    def _step(self, tensordict):
        v = tensordict["v"] - self.stiffness * tensordict["x"] + tensordict["action"]
        x = tensordict["x"] + v
        reward = -x.pow(2)
        out = TensorDict(
            {
                "next": {
                    "x": x,
                    "v": v,
                    "reward": reward,
                    "done": torch.zeros_like(reward, dtype=torch.bool),
                }
            },
            tensordict.shape,
        )
        return out

    def _set_seed(self, seed):
        self.rng = torch.manual_seed(seed)
