"""Narrows a collector's mask, and asks which keys a batch has."""
from torchrl.collectors import SyncDataCollector
from torchrl.envs.libs.gym import GymEnv

for batch in SyncDataCollector(GymEnv("Pendulum-v1"), None, frames_per_batch=6, total_frames=6):
    batch["mask"] &= batch["reward"] < 1
    print(list(batch["mask"].shape), batch["mask"].sum().item())
    batch.set("mask", batch["mask"] & (batch["reward"] > 1))
    print(list(batch["mask"].shape), batch["mask"].sum().item())
    for key in ("reward", "action", "bonus"):
        print(key, key not in batch.keys())
