"""A noisy Q-network: how much noise it starts with, and whether it uses it."""
import torch
from torchrl.collectors import SyncDataCollector
from torchrl.envs import GymEnv
from torchrl.modules import NoisyLinear, QValueActor


def make_head():
    head = NoisyLinear(4, 2)
    with torch.no_grad():
        head.weight_mu.zero_()
        head.bias_mu.copy_(torch.tensor([0.01, 0.0]))
        head.weight_epsilon.fill_(1.0)
        head.bias_epsilon.copy_(torch.tensor([-1.0, 1.0]))
    return head


head = make_head()
print(f"{head.weight_sigma.mean().item():.4f} {head.bias_sigma.mean().item():.4f}")
print("train", [round(x, 4) for x in head(torch.ones(4)).tolist()])
head.eval()
print("eval", [round(x, 4) for x in head(torch.ones(4)).tolist()])

env = GymEnv("CartPole-v1")
policy = QValueActor(head, in_keys=["observation"], spec=env.action_spec)
collector = SyncDataCollector(env, policy, frames_per_batch=4, total_frames=4)
for batch in collector:
    print(batch["action"].argmax(-1).tolist())
collector.shutdown()
