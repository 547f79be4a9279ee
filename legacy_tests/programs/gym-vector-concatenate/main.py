"""Batches observations with gym's own tools."""

import gym
import numpy as np
from gym.vector.utils import concatenate, create_empty_array

space = gym.spaces.Box(0, 9, (2,))
rows = [np.full(2, each, np.float32) for each in range(3)]
out = create_empty_array(space, n=3, fn=np.zeros)
concatenate(rows, out, space)
print(out.tolist())
print(gym.vector.utils.concatenate(rows[::-1], out=out, space=space).tolist())
