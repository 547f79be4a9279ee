import gym
import numpy as np
def pick(space):
    return space.sample()
def build(sizes):
    parts = {k: gym.spaces.MultiBinary(np.prod([v, 2])) for k, v in sizes.items()}
    return gym.spaces.Dict(**parts)
