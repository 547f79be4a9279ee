from typing import List, Optional

import gym
import torch
from torchrl.data import BoundedTensorSpec

GAINS = BoundedTensorSpec(minimum=-1.0, maximum=1.0, shape=(4,))


def play(gains: List[float], seed: Optional[int] = None) -> float:
    env = gym.make("CartPole-v1")
    env.seed(seed)
    state = env.reset()
    total, done = 0.0, False
    while not done:
        state, reward, done, _ = env.step(int(state @ gains > 0))
        total += reward
    return total


torch.manual_seed(0)
print("best returns:", sorted(play(GAINS.rand().tolist(), seed=0) for _ in range(30))[-5:])
