"""Short episodes, with the collector's own step count as a feature."""
import torch
from torchrl.collectors import SyncDataCollector
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import TensorDictModule


class Balance(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_parameter("gains", torch.nn.Parameter(torch.tensor([0.0, 0.0, 1.0, 0.5])))

    def forward(self, observation):
        return torch.nn.functional.one_hot((observation @ self.gains > 0).long(), 2)


def make_env():
    return GymEnv("CartPole-v1")


policy = TensorDictModule(Balance(), in_keys=["observation"], out_keys=["action"])
collector = SyncDataCollector(make_env, policy, 400, max_frames_per_traj=6, split_trajs=False, pin_memory=False)
for i, batch in enumerate(collector):
    steps = batch["step_count"].flatten().long()
    print(i, batch.numel(), steps[:8].tolist(), int(steps.sum()))
collector.shutdown()
