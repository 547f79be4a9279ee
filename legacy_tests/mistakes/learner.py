"""A learner that draws in every common way, and needs no gym. It runs on old and new stacks as it is."""

import collections
import copy
import random

import numpy as np
import torch
from torch import nn

random.seed(0)
np.random.seed(0)
torch.manual_seed(0)
noises, picker = np.random.default_rng(1), torch.Generator().manual_seed(2)


class Walk:
    def reset(self):
        self.place, self.steps = np.random.uniform(-1, 1, 3), 0
        return self.place.astype("float32")

    def step(self, action):
        self.place, self.steps = 0.9 * self.place + 0.1 * (action - 1), self.steps + 1
        return self.place.astype("float32"), -float(abs(self.place).sum()), self.steps == 10, {}


def network():
    layers = nn.Sequential(nn.Linear(3, 16), nn.LayerNorm(16), nn.ReLU(), nn.Dropout(0.1), nn.Linear(16, 3))
    nn.init.orthogonal_(layers[0].weight, 1.4)
    nn.init.xavier_uniform_(layers[-1].weight)
    return layers


def learn():
    batch = [memory[index] for index in torch.randint(len(memory), (16,), generator=picker)]
    states, actions, rewards, next_states = (torch.tensor(np.array(column)) for column in zip(*batch, strict=True))
    returns = rewards.float() + 0.9 * target(next_states + 0.1 * torch.randn(16, 3)).max(1)[0].detach()
    loss = (online(states).gather(1, actions[:, None])[:, 0] - returns).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()
    for kept, trained in zip(target.parameters(), online.parameters(), strict=True):
        kept.data.lerp_(trained.data, 0.005)


env, online = Walk(), network()
target = copy.deepcopy(online).eval()
optimizer = torch.optim.Adam(online.parameters(), lr=0.003)
schedule = torch.optim.lr_scheduler.StepLR(optimizer, 20, 0.5)
memory = collections.deque(maxlen=50)
state = env.reset()
for step in range(1, 81):
    noisy = torch.tensor(state + noises.normal(0, 0.1, 3), dtype=torch.float32)
    action = torch.distributions.Categorical(logits=online(noisy)).sample().item()
    action = random.randrange(3) if random.random() < 0.3 else action
    next_state, reward, done, _ = env.step(action)
    memory.append((state, action, reward, next_state))
    state = next_state
    if done:
        state = env.reset()
    if step > 20:
        learn()
