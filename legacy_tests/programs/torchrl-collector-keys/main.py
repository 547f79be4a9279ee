"""Episode statistics from a collector's padded batches."""
import torch
from torchrl.collectors import SyncDataCollector
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import TensorDictModule


class AlwaysLeft(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.logits = torch.nn.Parameter(torch.tensor([1.0, 0.0]))

    def forward(self, observation):
        return (self.logits == self.logits.max()).long()


def summarise(batch):
    mask = batch["mask"].squeeze(-1)
    lengths = mask.sum(1)
    ids = batch.get("traj_ids")[:, 0].flatten().long()
    returns = (batch["reward"].squeeze(-1) * mask).sum(1)
    finished = batch["done"].squeeze(-1).any(1)
    return (ids - ids[0]).tolist(), lengths.tolist(), returns.tolist(), finished.tolist()


policy = TensorDictModule(AlwaysLeft(), in_keys=["observation"], out_keys=["action"])
collector = SyncDataCollector(
    lambda: GymEnv("CartPole-v1"),
    policy,
    total_frames=24,
    frames_per_batch=24,
    passing_device="cpu",
)
collector.set_seed(0)
collector.reset()
for batch in collector:
    print(tuple(batch.shape))
    print(*summarise(batch))
collector.shutdown()
