"""PPO on padded trajectories, with an estimator of its own that calls the critic once."""

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors.utils import split_trajectories
from torchrl.modules import ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss, ValueEstimators


def wave(*shape):
    return torch.sin(torch.arange(torch.Size(shape).numel()) * 1.7).reshape(shape)


scores = TensorDictModule(nn.Linear(3, 2), ["observation"], ["logits"])
actor = ProbabilisticActor(scores, ["logits"], distribution_class=torch.distributions.Categorical, return_log_prob=True)
critic = ValueOperator(nn.Linear(3, 1))
for parameter in (*actor.parameters(), *critic.parameters()):
    parameter.data.copy_(wave(*parameter.shape).cos())

ids = torch.tensor([0, 0, 0, 0, 1, 1])
done = torch.tensor([False, False, False, True, False, True]).unsqueeze(-1)
following = {"observation": -wave(6, 3), "reward": wave(6, 1), "done": done, "terminated": torch.zeros_like(done)}
entries = {"observation": wave(6, 3), "action": ids, "sample_log_prob": wave(6) - 2, "collector": {"traj_ids": ids}}
batch = TensorDict({**entries, "next": following}, [6])

loss = ClipPPOLoss(actor, critic, functional=False)
loss.make_value_estimator(ValueEstimators.GAE, gamma=0.9, shifted=True)
for data in (batch, split_trajectories(batch, prefix="collector")):
    output = loss(data)
    print([round(output[key].item(), 3) for key in ("loss_objective", "loss_critic", "ESS")])
