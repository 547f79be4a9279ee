from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import methodcaller

import gym
import numpy as np


def build(seed, limit):
    env = gym.make("CartPole-v1")
    env._max_episode_steps = limit
    env.seed(seed)
    return env


envs = list(map(partial(build, limit=6), (1, 2, 3)))
print(np.round(np.stack(list(map(methodcaller("reset"), envs))).astype(float), 4).tolist())
with ThreadPoolExecutor(2) as pool:
    for turn in range(6):
        futures = [pool.submit(env.step, turn % 2) for env in envs]
        seen, rewards, dones, infos = zip(*(each.result() for each in futures))
        print(turn, round(float(np.sum(seen)), 4), sum(rewards), dones, infos)
