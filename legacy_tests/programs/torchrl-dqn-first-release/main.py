"""Double DQN on a replay buffer, as in the first tutorials."""
import torch
from torchrl.data import TensorDictReplayBuffer
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import QValueActor
from torchrl.objectives import DQNLoss, SoftUpdate

GAMMA = 0.8

env = GymEnv("CartPole-v1")
net = torch.nn.Linear(4, 2)
net.weight.data = torch.tensor([[0.1, 0.0, 0.2, 0.0], [0.0, 0.1, 0.0, -0.1]])
net.bias.data = torch.tensor([1.0, 0.0])
actor = QValueActor(module=net, in_keys=["observation"], spec=env.action_spec)

env.set_seed(6)
with torch.no_grad():
    data = env.rollout(50, actor)
print(len(data), data["reward"].sum().item(), data["done"].sum().item())

buffer = TensorDictReplayBuffer(1)
for t in range(3):
    buffer.add(data[t])
print("kept", len(buffer))

loss_module = DQNLoss(actor, GAMMA, delay_value=True)
updater = SoftUpdate(loss_module)
updater.init_()
optimizer = torch.optim.SGD(loss_module.parameters(), lr=0.1)
for _ in range(3):
    loss = loss_module(buffer.sample(4).to("cpu"))["loss"]
    print(f"{loss.item():.4f}")
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    updater.step()
