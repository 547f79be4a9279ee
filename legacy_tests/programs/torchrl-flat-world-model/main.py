"""Fits a one-step model of CartPole on recorded transitions."""
import contextlib
import io

import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import TensorDictModule


class Delta(torch.nn.Module):
    def forward(self, observation, next_observation):
        return next_observation - observation


def collect(env, steps):
    return env.rollout(steps, policy=lambda td: td.set("action", torch.tensor([0, 1])))


def fit(model, batch, updates=3):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(updates):
        target = torch.cat([batch.get("next_observation"), batch.get("reward")], -1)
        loss = (model(batch["observation"]) - target).pow(2).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield round(loss.item(), 4)


with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
    env = GymEnv("CartPole-v1")
env.set_seed(12)
data = collect(env, 6)
if "next_observation" in data.keys():
    print("transitions:", len(data))

delta = TensorDictModule(Delta(), in_keys=["observation", "next_observation"], out_keys=["delta"])
print([round(x, 3) for x in delta(data.clone())["delta"].mean(0).tolist()])

model = torch.nn.Linear(4, 5)
torch.nn.init.zeros_(model.weight)
torch.nn.init.zeros_(model.bias)
print(list(fit(model, data.select("observation", "next_observation", "reward"))))

for name in ["observation"]:
    spread = data[f"next_{name}"].std(0)
    print({f"next_{name}": round(spread.max().item(), 3)})
