"""PPO whose loss computes the advantage itself."""
import contextlib
import io

import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import OneHotCategorical, ProbabilisticActor, TensorDictModule, ValueOperator
from torchrl.objectives.costs.ppo import PPOLoss
from torchrl.objectives.returns.advantages import GAE


def linear(rows, bias):
    layer = torch.nn.Linear(4, len(rows))
    layer.weight.data = torch.tensor(rows)
    layer.bias.data = torch.tensor(bias)
    return layer


actor = ProbabilisticActor(
    TensorDictModule(linear([[0.1, 0.2, 0.0, 0.0], [0.0, 0.0, 0.3, 0.1]], [1.0, 0.0]), ["observation"], ["logits"]),
    dist_param_keys=["logits"],
    out_key_sample=["action"],
    distribution_class=OneHotCategorical,
    return_log_prob=True,
)
critic = ValueOperator(linear([[0.5, 0.1, -1.0, 0.2]], [1.0]), in_keys=["observation"])
with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
    env = GymEnv("CartPole-v1")
env.set_seed(1)
with torch.no_grad():
    data = env.rollout(50, actor)

advantage = GAE(gamma=0.8, lmbda=0.5, value_network=critic)
loss_module = PPOLoss(actor, critic, entropy_bonus=False, advantage_module=advantage)
losses = loss_module(data)
print(len(data), f"{losses['loss_objective'].item():.3f} {losses['loss_critic'].item():.3f}")
