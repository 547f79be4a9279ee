import json

import gym
import numpy as np
from gym.utils import seeding


def noise(generator):
    return generator.randn(2).tolist(), float(generator.rand())


def unseeded_start():
    env = gym.make("CartPole-v1")
    env.seed(1)
    env.reset()
    env.seed(None)
    observation = env.reset()
    return observation.tolist()


rng, _ = seeding.np_random(1)
env = gym.make("CartPole-v1")
env.seed(rng.randint(1000))
print(env.reset().tolist(), json.dumps(rng.randint(2, 9)))
print(rng.random_integers(0, 2, 12).tolist())
print(noise(rng), noise(np.random.RandomState(0)))
print(unseeded_start() == unseeded_start())
