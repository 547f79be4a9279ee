import gym
import numpy as np

lake = gym.make("FrozenLake-v0")
model = lake.env
values = np.zeros(model.nS)
for sweep in range(100):
    for s in range(model.nS):
        values[s] = max(
            sum(p * (r + 0.95 * values[s2] * (not end)) for p, s2, r, end in model.P[s][a])
            for a in range(model.nA)
        )
print(int(model.nS), int(model.nA), "%.5f %.5f" % (values[0], values[14]))

# Pushing up never leaves the top row, so only the time limit ends the episode.
cell, done, steps = lake.reset(), False, 0
print(int(cell))
while not done and steps < 500:
    cell, reward, done, _ = lake.step(3)
    steps += 1
print(steps, bool(cell < 4))
