import gym
import numpy as np


class LearnedModel:
    """Stands in for the real task during planning."""

    def __init__(self, horizon):
        self.horizon = horizon

    def reset(self):
        self.t, self.state = 0, np.array([-0.5, 0.0])
        return self.state

    def step(self, action):
        self.t += 1
        self.state = self.state + [0.01 * (action - 1), 0.0]
        return self.state, -1.0, self.t == self.horizon, {"imagined": True}


def rollout(dynamics, action):
    state = dynamics.reset()
    total = 0.0
    for _ in range(500):
        state, reward, done, info = dynamics.step(action)
        total += reward
        if done:
            break
    return total, round(float(state[0]), 5), info.get("imagined", False)


real = gym.make("MountainCar-v0")
real.seed(6)
model = LearnedModel(horizon=15)
for action in (0, 2):
    print(rollout(real, action), rollout(model, action))
position, velocity = model.reset()
_, _, done, _ = model.step(1)
print(float(position), float(velocity), done)
