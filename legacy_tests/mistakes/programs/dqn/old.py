"""Learns from step 1,201 on. With a limit of 18 steps, a batch holds both falls and timeouts."""

import copy
import random

import gym
import numpy as np
import torch
from torch.nn import functional

random.seed(0)
torch.manual_seed(0)
env = gym.wrappers.TimeLimit(gym.make("CartPole-v1").unwrapped, 18)
env.action_space.seed(2)
online = torch.nn.Sequential(torch.nn.Linear(4, 16), torch.nn.Tanh(), torch.nn.Linear(16, 2))
target = copy.deepcopy(online)
optimizer = torch.optim.Adam(online.parameters(), lr=0.01)
memory = []


def learn():
    batch = zip(*random.sample(memory, 256), strict=True)
    states, actions, rewards, next_states, terminal = (torch.tensor(np.array(column)) for column in batch)
    with torch.no_grad():
        returns = rewards.float() + 0.99 * target(next_states).max(1).values * ~terminal
    values = online(states).gather(1, actions.unsqueeze(1)).squeeze(1)
    loss = functional.smooth_l1_loss(values, returns)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


env.seed(1)
state = env.reset()
for step in range(1, 1213):
    explores = random.random() < 1 - (step - 1) / 5000
    action = env.action_space.sample() if explores else online(torch.tensor(state)).argmax().item()
    next_state, reward, done, info = env.step(action)
    memory.append((state, action, reward, next_state, done and not info.get("TimeLimit.truncated", False)))
    state = next_state
    if done:
        state = env.reset()
    if step > 1200:
        learn()
        if step % 5 == 0:
            target.load_state_dict(online.state_dict())
