"""A regression on Pendulum's torque, driven by the Trainer."""
import tempfile

import torch
from tensordict import TensorDict
from torchrl.collectors import SyncDataCollector
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import Actor
from torchrl.trainers import LogReward, Trainer
from torchrl.trainers.loggers.csv import CSVLogger


class SteepLoss(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))

    def forward(self, batch):
        return TensorDict({"loss": 100 * (self.weight - 5).pow(2).sum()}, [])


net = torch.nn.Linear(3, 1)
collector = SyncDataCollector(GymEnv("Pendulum-v1"), Actor(net), total_frames=20, frames_per_batch=10, split_trajs=False)
loss_module = SteepLoss()
hooks = [LogReward(), LogReward("mean_reward")]
with tempfile.TemporaryDirectory() as folder:
    logger = CSVLogger("demo", log_dir=folder)
    trainer = Trainer(
        collector=collector,
        total_frames=20,
        frame_skip=1,
        loss_module=loss_module,
        optimizer=torch.optim.SGD(loss_module.parameters(), lr=0.001),
        logger=logger,
        optim_steps_per_batch=2,
        progress_bar=False,
    )
    for hook in hooks:
        trainer.register_op("pre_steps_log", hook)
    trainer.train()
print(f"{loss_module.weight.item():.4f}", trainer.seed)

evaluation = GymEnv("Pendulum-v1").rollout(5)
print([sorted(hook(evaluation)) for hook in hooks])
