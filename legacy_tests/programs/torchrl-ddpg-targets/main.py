"""Three DDPG updates on one batch, with no target networks."""
import torch
from tensordict import TensorDict
from torchrl.modules import Actor, ValueOperator
from torchrl.objectives import DDPGLoss


class QNet(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.head = torch.nn.Linear(3, 1)

    def forward(self, observation, action):
        return self.head(torch.cat([observation, action], -1))


def constant(module, value):
    for parameter in module.parameters():
        torch.nn.init.constant_(parameter, value)
    return module


actor = Actor(constant(torch.nn.Linear(2, 1), 0.2))
qvalue = ValueOperator(constant(QNet(), 0.5), in_keys=["observation", "action"])
loss_module = DDPGLoss(actor, qvalue, gamma=0.8)
optimizer = torch.optim.SGD(loss_module.parameters(), lr=0.05)

batch = TensorDict(
    {
        "observation": torch.tensor([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]),
        "action": torch.tensor([[0.5], [-0.5], [0.0]]),
        "next": {
            "observation": torch.tensor([[0.0, 1.0], [1.0, 1.0], [2.0, 1.0]]),
            "reward": torch.tensor([[1.0], [0.0], [2.0]]),
            "done": torch.tensor([[False], [False], [True]]),
        },
    },
    [3],
)
for update in range(3):
    losses = loss_module(batch.clone())
    print(update, f"{losses['loss_actor'].item():.4f} {losses['loss_value'].item():.4f}")
    (losses["loss_actor"] + losses["loss_value"]).backward()
    optimizer.step()
    optimizer.zero_grad()
