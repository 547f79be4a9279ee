import gym
import numpy as np

limited = gym.make("MountainCar-v0")
limited.reset()
limited.env.state = np.array([-0.4, 0.0])
for t in range(1, 500):
    state, _, done, _ = limited.step(2)
    if done:
        break
print(t, "%.4f" % state[0], limited.env.max_speed)

# Taking `.env` removes the limit of 200 steps.
endless = gym.make("MountainCar-v0").env
endless.reset()
endless.state = np.array([-0.5, 0.0])
for t in range(1, 301):
    state, _, done, _ = endless.step(1)
    if done:
        break
print(t, bool(done), "%.4f" % state[0])
