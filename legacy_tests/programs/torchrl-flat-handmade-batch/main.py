"""DQN on transitions that were written down by hand."""
import torch
from torchrl.data import OneHotDiscreteTensorSpec, ReplayBuffer, TensorDict
from torchrl.modules import QValueActor
from torchrl.objectives.costs import DQNLoss


def transition(state, action, reward, next_state, done):
    return TensorDict(
        {
            "observation": torch.eye(3)[state],
            "action": torch.eye(2, dtype=torch.long)[action],
            "reward": torch.tensor([reward]),
            "next_observation": torch.eye(3)[next_state],
            "done": torch.tensor([done]),
        },
        batch_size=[],
        device="cpu",
    )


table = torch.nn.Linear(3, 2, bias=False)
table.weight.data = torch.tensor([[0.5, 1.0, 4.0], [0.0, 2.0, 3.0]])
actor = QValueActor(table, in_keys=["observation"], spec=OneHotDiscreteTensorSpec(2))
loss_module = DQNLoss(actor, gamma=0.5)

steps = [transition(0, 1, 0.5, 1, False), transition(1, 0, 3.0, 2, True)]
batch = torch.stack(steps, 0).contiguous()
optimizer = torch.optim.SGD(loss_module.parameters(), lr=0.5)
for _ in range(3):
    loss = loss_module(batch.clone())["loss"]
    print(f"{loss.item():.4f}")
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()

memory = ReplayBuffer(1, collate_fn=lambda items: torch.stack(items, 0))
for step in steps:
    memory.add(step)
print(len(memory), memory.sample(2)["next_observation"].tolist())
