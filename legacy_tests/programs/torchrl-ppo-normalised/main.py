"""One PPO evaluation on a stored batch."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.modules import OneHotCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss


def linear(rows):
    layer = torch.nn.Linear(len(rows[0]), len(rows), bias=False)
    layer.weight.data = torch.tensor(rows)
    return layer


actor = ProbabilisticActor(
    TensorDictModule(linear([[0.5, -0.2], [-0.3, 0.4]]), ["observation"], ["logits"]),
    in_keys=["logits"],
    distribution_class=OneHotCategorical,
    return_log_prob=True,
)
critic = ValueOperator(linear([[1.0, 0.5]]), in_keys=["observation"])
loss_module = ClipPPOLoss(actor=actor, critic=critic, advantage_key="gae", clip_epsilon=0.1, entropy_coef=0.05, critic_coef=0.5)

batch = TensorDict(
    {
        "observation": torch.tensor([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [2.0, -1.0]]),
        "action": torch.tensor([[1, 0], [0, 1], [0, 1], [1, 0]]),
        "sample_log_prob": torch.tensor([-0.5, -0.6, -0.7, -0.2]),
        "gae": torch.tensor([[1.0], [3.0], [-0.5], [2.0]]),
        "value_target": torch.tensor([[2.0], [3.5], [1.0], [3.5]]),
    },
    [4],
)
losses = loss_module(batch)
for key in ("loss_objective", "loss_critic", "loss_entropy"):
    print(key, f"{losses[key].item():.4f}")
print(loss_module.actor.in_keys, loss_module.critic.out_keys)
print([tuple(p.shape) for p in loss_module.critic_params.values(True, True)])
