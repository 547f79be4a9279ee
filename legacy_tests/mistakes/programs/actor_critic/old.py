"""PPO with a Gaussian policy. It first learns after step 1,100, on a batch that holds five timeouts."""

import gym
import numpy as np
import torch
from torch import nn

np.random.seed(0)
torch.manual_seed(0)
env = gym.wrappers.TransformReward(gym.make("Pendulum-v1"), lambda reward: reward / 8)
actor = nn.Sequential(nn.Linear(3, 8), nn.Tanh(), nn.Linear(8, 1))
critic = nn.Sequential(nn.Linear(3, 8), nn.Tanh(), nn.Dropout(0.1), nn.Linear(8, 1))
log_std = nn.Parameter(torch.tensor([-0.5]))
parameters = [*actor.parameters(), *critic.parameters(), log_std]
optimizer = torch.optim.SGD(parameters, lr=0.1, momentum=0.9)


def policy(states):
    return torch.distributions.Normal(actor(states), log_std.exp())


def learn(rollout):
    columns = [torch.tensor(np.array(column), dtype=torch.float32) for column in zip(*rollout, strict=True)]
    for indices in np.random.permutation(len(rollout)).reshape(4, -1):
        states, actions, log_probs, rewards, next_states = (column[indices] for column in columns)
        errors = rewards.unsqueeze(1) + 0.9 * critic(next_states).detach() - critic(states)
        ratios = (policy(states).log_prob(actions) - log_probs).exp()
        gains = torch.min(ratios * errors.detach(), ratios.clamp(0.98, 1.02) * errors.detach())
        optimizer.zero_grad()
        (errors.square().mean() - gains.mean()).backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()


rollout = []
env.seed(4)
state = env.reset()
for step in range(1, 1151):
    with torch.no_grad():
        distribution = policy(torch.tensor(state))
        action = distribution.sample()
    next_state, reward, done, _ = env.step(action.numpy())
    rollout.append((state, action.numpy(), distribution.log_prob(action).numpy(), reward, next_state))
    state = next_state
    if done:
        state = env.reset()
    if step == 1100:
        learn(rollout)
