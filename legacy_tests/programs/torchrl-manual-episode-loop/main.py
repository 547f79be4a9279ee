"""Plays CartPole with a hand-made controller, one step at a time."""
import contextlib
import io

import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.envs.utils import step_tensordict


def push_with_the_lean(td):
    side = int(td["observation"][2] > 0)
    td.set("action", torch.nn.functional.one_hot(torch.tensor(side), 2))
    return td


def play(env, limit=200):
    td = env.reset()
    total, travelled = 0.0, 0.0
    for t in range(limit):
        td = env.step(push_with_the_lean(td))
        total += td["reward"].item()
        travelled += (td["next_observation"][0] - td["observation"][0]).abs().item()
        if td["done"]:
            break
        td = step_tensordict(td)
    return t + 1, total, travelled, td


with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
    env = GymEnv("CartPole-v1")
for seed in (0, 1):
    env.set_seed(seed)
    length, total, travelled, last = play(env)
    print(f"seed {seed}: {length} steps, return {total}, travelled {travelled:.3f}")

carried = step_tensordict(last)
print([key for key in ("observation", "action", "reward", "done") if key in carried.keys()])
print([round(x, 3) for x in carried["observation"].tolist()])
