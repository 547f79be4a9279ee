"""Pushes the cart one way until the env says that the episode is over."""
import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.envs.utils import step_mdp

env = GymEnv("CartPole-v1")
for seed in range(3):
    env.set_seed(seed)
    steps = 0
    td = env.reset()
    while not env.is_done:
        td["action"] = torch.tensor([0, 1])
        td = env.step(td)
        td = step_mdp(td)
        steps += 1
    print(seed, steps)
