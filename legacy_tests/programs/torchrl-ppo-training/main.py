"""Two rounds of PPO, as in the 2025 tutorial, with a greedy collector."""
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import SyncDataCollector
from torchrl.envs import ExplorationType, GymEnv
from torchrl.modules import OneHotCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE


def linear(rows):
    layer = torch.nn.Linear(4, len(rows), bias=False)
    layer.weight.data = torch.tensor(rows)
    return layer


env = GymEnv("CartPole-v1")
actor = ProbabilisticActor(
    TensorDictModule(linear([[0.0, 0.0, -2.0, -1.0], [0.0, 0.0, 2.0, 1.0]]), ["observation"], ["logits"]),
    in_keys=["logits"],
    spec=env.action_spec,
    distribution_class=OneHotCategorical,
    return_log_prob=True,
)
critic = ValueOperator(linear([[0.5, 0.1, -1.0, 0.2]]), in_keys=["observation"])
advantage = GAE(gamma=0.9, lmbda=0.8, value_network=critic, average_gae=True)
loss_module = ClipPPOLoss(actor, critic, entropy_coef=0.02, critic_coef=0.5)
optimizer = torch.optim.SGD(loss_module.parameters(), lr=2.0)

env.set_seed(0)
collector = SyncDataCollector(env, actor, frames_per_batch=8, total_frames=16, exploration_type=ExplorationType.MODE)
for batch in collector:
    print(f"log-prob {batch['sample_log_prob'].mean().item():.3f}")
    for _ in range(2):
        advantage(batch)
        losses = loss_module(batch)
        total = losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]
        print(f"{total.item():.3f} {losses['loss_critic'].item():.3f} {losses['loss_entropy'].item():.3f}")
        total.backward()
        optimizer.step()
        optimizer.zero_grad()
collector.shutdown()
