"""Counts how long the pole stays up under a constant push."""
import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.envs.utils import step_mdp


def survival_time(env, action):
    td = env.reset()
    steps = 0
    while True:
        td["action"] = action
        td = env.step(td)
        steps += 1
        if env.is_done:
            return steps
        td = step_mdp(td)


env = GymEnv("CartPole-v1")
for seed in range(3):
    env.set_seed(seed)
    print(seed, [survival_time(env, action) for action in torch.eye(2, dtype=torch.long)])
