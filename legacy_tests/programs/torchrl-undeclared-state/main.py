"""A tank whose level goes from step to step in the tensordict, while the spec has only the gauge's reading."""

import torch
from tensordict import TensorDict
from torchrl.collectors import SyncDataCollector
from torchrl.data import BoundedTensorSpec, CompositeSpec, UnboundedContinuousTensorSpec
from torchrl.envs import EnvBase, StepCounter, TransformedEnv


class Tank(EnvBase):
    def __init__(self):
        super().__init__()
        self.observation_spec = CompositeSpec(gauge=UnboundedContinuousTensorSpec(shape=(1,)))
        self.action_spec = BoundedTensorSpec(0.0, 1.0, (1,))
        self.reward_spec = UnboundedContinuousTensorSpec(shape=(1,))

    def _set_seed(self, seed):
        pass

    def _reset(self, tensordict=None, **kwargs):
        return TensorDict({"gauge": torch.zeros(1), "level": torch.zeros(1)}, [])

    def _step(self, tensordict):
        level = tensordict["level"] + tensordict["action"]
        return TensorDict({"next": {"gauge": level * 10, "level": level, "reward": -level, "done": level > 1.2}}, [])


def pour(tensordict):
    return tensordict.set("action", torch.full((1,), 0.5))


print(Tank().rollout(8, pour)["next", "gauge"].flatten().tolist())
counted = TransformedEnv(Tank(), StepCounter())
print(counted.rollout(7, pour, break_when_any_done=False)["next", "reward"].flatten().tolist())
for batch in SyncDataCollector(Tank(), pour, frames_per_batch=4, total_frames=8, split_trajs=False):
    print(batch["next", "gauge"].flatten().tolist())
