"""Prints the nearest-neighbour tours that rl4co's TSP env gives for a batch of fixed instances."""

import random

import torch
from rl4co.envs import TSPEnv
from tensordict import TensorDict

INSTANCES, CITIES = 4, 12

chance = random.Random(0)
cities = torch.tensor([[[chance.random(), chance.random()] for _ in range(CITIES)] for _ in range(INSTANCES)])
env = TSPEnv(num_loc=CITIES)
state = env.reset(TensorDict({"locs": cities}, [INSTANCES]))
actions = []
while not state["done"].all():
    here = cities[torch.arange(INSTANCES), state["current_node"].flatten()]
    distances = (cities - here[:, None]).norm(dim=-1).masked_fill(~state["action_mask"], float("inf"))
    actions.append(distances.argmin(-1))
    state = env.step(state.set("action", actions[-1]))["next"]
tours = torch.stack(actions, 1)
for tour, reward in zip(tours.tolist(), env.get_reward(state, tours).tolist(), strict=True):
    print("tour", *tour, f"{reward:.4f}")
