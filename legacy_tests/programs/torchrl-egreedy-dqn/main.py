"""DQN's moving parts: annealed exploration, a loss and a slowly following target."""
import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import EGreedyWrapper, QValueActor
from torchrl.objectives import DQNLoss, SoftUpdate, ValueEstimators


def make_actors(env):
    net = torch.nn.Linear(4, 2)
    net.weight.data = torch.tensor([[0.0, 0.0, -1.0, -0.5], [0.0, 0.0, 1.0, 0.5]])
    net.bias.data.fill_(0.5)
    actor = QValueActor(net, in_keys=["observation"], spec=env.action_spec)
    explorer = EGreedyWrapper(actor, eps_init=1.0, eps_end=0.0, annealing_num_steps=8)
    return actor, explorer


env = GymEnv("CartPole-v1")
actor, explorer = make_actors(env)
for _ in range(3):
    explorer.step(3)
    print(f"eps {explorer.eps.item():.3f}")

env.set_seed(0)
with torch.no_grad():
    data = env.rollout(6, explorer)
print(data["action"].argmax(-1).tolist())

loss_module = DQNLoss(actor, delay_value=True)
loss_module.make_value_estimator(ValueEstimators.TD0, gamma=0.9)
updater = SoftUpdate(loss_module, 0.75)
optimizer = torch.optim.SGD(loss_module.parameters(), lr=0.2)
for _ in range(3):
    loss = loss_module(data.clone())["loss"]
    print(f"loss {loss.item():.4f}")
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    updater.step()
