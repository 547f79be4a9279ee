"""Dreamer's actor loss in a tiny linear world model."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.data import CompositeSpec, UnboundedContinuousTensorSpec
from torchrl.envs import EnvBase
from torchrl.objectives import DreamerActorLoss


class Imagination(EnvBase):
    batch_locked = False

    def __init__(self):
        super().__init__()
        vector = UnboundedContinuousTensorSpec((1,))
        self.observation_spec = CompositeSpec(state=vector.clone(), belief=vector.clone())
        self.input_spec = CompositeSpec(state=vector.clone(), belief=vector.clone(), action=vector.clone())
        self.reward_spec = vector.clone()
        self.decay = torch.nn.Parameter(torch.tensor(0.5))

    def _reset(self, tensordict):
        return tensordict.select("state", "belief").clone()

    def _step(self, tensordict):
        state = self.decay * tensordict["state"] + tensordict["action"]
        done = torch.zeros_like(state, dtype=torch.bool)
        result = {"state": state, "belief": tensordict["belief"] + 1, "reward": 2 * state, "done": done}
        return TensorDict({"next": result}, tensordict.shape)

    def _set_seed(self, seed):
        pass


def head(weight, out_key):
    layer = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.constant_(layer.weight, weight)
    return TensorDictModule(layer, in_keys=["state"], out_keys=[out_key])


loss_module = DreamerActorLoss(head(0.3, "action"), head(4.0, "state_value"), Imagination(), imagination_horizon=5)
start = TensorDict({"state": torch.tensor([[1.0], [2.0]]), "belief": torch.zeros(2, 1)}, [2])
losses, imagined = loss_module(start)
print(tuple(imagined.shape), f"{losses['loss_actor'].item():.3f}")
