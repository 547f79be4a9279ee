import numpy as np
from gym.envs.toy_text import discrete


class Chain(discrete.DiscreteEnv):
    def __init__(self):
        P = {s: {a: [(1.0, min(max(s + 2 * a - 1, 0), 4), -1.0, s + 2 * a - 1 >= 4)] for a in range(2)} for s in range(5)}
        super(Chain, self).__init__(5, 2, P, np.eye(5)[0])


env = Chain()
print(env.nS, env.nA, env.reset())
done = False
while not done:
    s, r, done, info = env.step(1)
    print(s, r, done, info)
