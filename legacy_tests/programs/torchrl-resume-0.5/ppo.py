"""Helper functions are handed the objects, among them a collector and its env."""

import torch
from common import batch, gaussian_actor, mlp, numbers, show, wave
from torchrl.collectors import SyncDataCollector
from torchrl.envs import Compose, ObservationNorm, TransformedEnv
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE


def save(path, **objects):
    torch.save({name: each.state_dict() for name, each in objects.items()}, path)


def restore(path, **objects):
    with open(path, "rb") as file:
        for name, state in torch.load(file).items():
            objects[name].load_state_dict(state)


def train(path, resumes):
    actor, value = gaussian_actor(), ValueOperator(mlp(3, 1), in_keys=["observation"])
    optimizer = torch.optim.Adam([{"params": actor.parameters()}, {"params": value.parameters(), "lr": 0.1}], lr=0.05)
    norm = ObservationNorm(torch.rand(3), torch.rand(3) + 1, in_keys=["observation"])
    env = TransformedEnv(GymEnv("Pendulum-v1"), Compose(norm))
    collector = SyncDataCollector(env, actor, frames_per_batch=4, total_frames=12)
    advantage = GAE(gamma=0.9, lmbda=0.8, value_network=value, average_gae=False)
    loss = ClipPPOLoss(actor, value, normalize_advantage=False)
    scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 6)
    objects = {"loss": loss, "advantage": advantage, "optimizer": optimizer, "scheduler": scheduler}
    if resumes:
        restore(path, collector=collector, **objects)
    collected = next(iter(collector))

    for phase in [2] if resumes else [0, 1]:
        data = batch(phase, wave(phase, 6, 1) * 0.9)
        data["sample_log_prob"] = wave(phase, 6) * 0.1 - 0.8
        torch.manual_seed(phase)
        with torch.no_grad():
            advantage(data)
        losses = loss(data)
        optimizer.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
        optimizer.step()
        scheduler.step()

    if resumes:
        show("PPO", losses, actor=optimizer.param_groups[0]["params"], value=optimizer.param_groups[1]["params"])
        print("  collected", len(collected), "norm", numbers([norm.loc, norm.scale]))
        print("  frames", collector.state_dict()["frames"])
    else:
        save(path, collector=collector, **objects)
    collector.shutdown()
