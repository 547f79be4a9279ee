"""ES: a context manager lends an env; workers are mapped over envs."""
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
import gym
import numpy as np

@contextmanager
def opened(name):
    env = gym.make(name)
    try:
        yield env
    finally:
        env.close()

@lru_cache(maxsize=None)
def cached(name):
    return gym.make(name)

def first_obs(env):
    env.seed(7)
    return env.reset()

with opened("MountainCar-v0") as e:
    e.seed(0)
    print(np.round(e.reset(), 3), e.goal_position)

envs = [gym.make(n) for n in ("CartPole-v1", "Acrobot-v1")]
with ThreadPoolExecutor(1) as pool:
    print([len(o) for o in pool.map(first_obs, envs)])
print(list(map(lambda x: len(x.reset()), envs)))
cached("CartPole-v1").seed(2)
print(cached("CartPole-v1").reset().round(3))
