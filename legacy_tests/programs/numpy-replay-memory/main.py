import random
from collections import deque

import numpy as np
from numpy import NINF, alltrue


class Memory:
    def __init__(self):
        self.rows = deque(maxlen=8)

    def remember(self, state, action, reward):
        self.rows.append((state, action, reward))

    def sample(self, count):
        return np.array(random.sample(self.rows, count))


def cast(values, int=False):
    return np.array(values, copy=False).astype(np.int if int else np.float)


random.seed(3)
memory = Memory()
for step in range(6):
    memory.remember(np.arange(3) * step, step % 2, 0.5)
batch = memory.sample(3)
states = np.vstack(row[0] for row in batch)
print(states.tolist(), cast(batch[:, 1], int=True).tolist(), cast([1, 2]).tolist())
print(sorted(random.sample(set(range(9)) - {4}, 2)))

board = np.array([[1, 5], [3, 2]], dtype=np.uint8)
print(board.ptp(axis=0).tolist(), np.fromstring(board.tostring(), dtype=np.uint8).tolist())
print(board[0, 1] * 100, np.in1d(board, [5]).tolist(), np.sum(each / 2 for each in range(4)))

values = np.zeros(2)
values[0] = np.ones((1, 3)).sum(axis=1)
print(values.tolist(), alltrue(values > NINF), np.asscalar(np.percentile(values, [50], interpolation="lower")))
print((np.ones(2, dtype=np.float32) / np.sqrt(2)).dtype, np.math.factorial(4), isinstance(True, np.bool))
