"""Q-learning on slippery ice, from step 1,101 on. The table is never printed, and hardly steers the actions."""

import gym
import numpy as np

np.random.seed(0)
env = gym.make("FrozenLake-v1")
env.action_space.seed(2)
table = np.random.uniform(size=(16, 4))
env.seed(4)
state = env.reset()
for step in range(1, 1151):
    action = env.action_space.sample() if np.random.rand() < 0.95 else int(table[state].argmax())
    next_state, reward, done, _ = env.step(action)
    if step > 1100:
        table[state, action] += 0.1 * (reward + 0.9 * table[next_state].max() - table[state, action])
    state = next_state
    if done:
        state = env.reset()
