import gym
import numpy as np


class OUNoise:
    def seed(self, seed):
        self.rng = np.random.RandomState(seed)

    def reset(self):
        self.x = 0.0
        return self.x

    def step(self, scale):
        self.x += -0.15 * self.x + scale * self.rng.randn()
        return self.x


class Momentum:
    def __init__(self, weights):
        self.weights, self.velocity = weights, 0.0

    def step(self, gradient):
        self.velocity = 0.9 * self.velocity + gradient
        self.weights += 1e-3 * self.velocity
        return self.weights, float(np.abs(self.velocity).sum()), False, {}


def train(task, env, optimizer):
    """`env` is the envelope of the exploration noise."""
    state, jitter = task.reset(), env.reset()
    gradient, length, done = np.zeros(4), 0, False
    while not done:
        action = int(state @ optimizer.weights + jitter > 0)
        gradient += state * jitter
        state, _, done, _ = task.step(action)
        jitter = env.step(0.02)
        length += 1
    _, norm, converged, _ = optimizer.step(gradient)
    return length, round(norm, 4), converged


cart, noise = gym.make("CartPole-v0"), OUNoise()
cart.seed(8)
noise.seed(8)
sgd = Momentum(np.array([0.0, 0.0, 1.0, 0.2]))
for _ in range(4):
    print(train(cart, noise, sgd))
