"""Each algorithm resumes from what the old stack saved, and makes one update on a fixed batch."""

import os

import ddpg
import dqn
import ppo
import sac
import torch

for name, train in [("dqn", dqn.train), ("ddpg", ddpg.train), ("sac", sac.train), ("ppo", ppo.train)]:
    path = f"{name}.pt"
    if not os.path.exists(path):  # The files are part of the program: the old stack wrote them here.
        torch.manual_seed(0)
        train(path, resumes=False)
    torch.manual_seed(1)
    train(path, resumes=True)
