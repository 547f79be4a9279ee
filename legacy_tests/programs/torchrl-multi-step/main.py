"""Three-step returns from the collector, on a chain whose rewards grow."""
import torch
from chain import Chain
from torchrl.collectors import SyncDataCollector
from torchrl.data import MultiStep

N_STEPS = 2

collector = SyncDataCollector(
    Chain,
    policy=None,
    total_frames=12,
    frames_per_batch=12,
    postproc=MultiStep(gamma=0.5, n_steps_max=N_STEPS),
)
for batch in collector:
    print(tuple(batch.shape))
    episode = batch[0]
    print(episode["reward"].flatten().tolist())
    print(episode["next_observation"].flatten().tolist())
    print(episode["steps_to_next_obs"].flatten().tolist())
collector.shutdown()
