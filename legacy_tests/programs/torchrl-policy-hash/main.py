"""A policy that is a dataclass, and is compared by its fields."""
from dataclasses import dataclass

import torch
from tensordict.nn import TensorDictModuleBase
from torchrl.collectors import SyncDataCollector
from torchrl.envs import GymEnv


@dataclass
class Push(TensorDictModuleBase):
    torque: float

    def __post_init__(self):
        super().__init__()
        self.in_keys, self.out_keys = ["observation"], ["action"]

    def forward(self, data):
        return data.set("action", torch.tensor([self.torque]))


collector = SyncDataCollector(GymEnv("Pendulum-v1"), Push(0.5), frames_per_batch=3, total_frames=3)
for batch in collector:
    print(batch["action"].flatten().tolist())
collector.shutdown()
print(Push(0.5) == Push(0.5), Push(0.5) == Push(1.0))
