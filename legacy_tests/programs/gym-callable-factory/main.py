"""spinningup style: env_fn and callable factories."""
import gym
import numpy as np

class EnvFactory:
    def __init__(self, name): self.name = name
    def __call__(self, seed):
        env = gym.make(self.name)
        env.seed(seed)
        return env

class EnvPool:
    def __init__(self, factory, n):
        self._envs = [factory(i) for i in range(n)]
    def __getitem__(self, i): return self._envs[i]
    def __iter__(self): return iter(self._envs)
    def __len__(self): return len(self._envs)

class Evaluator:
    def __call__(self, env):
        return float(np.abs(env.reset()).sum())

pool = EnvPool(EnvFactory("CartPole-v1"), 2)
print(np.stack([e.reset() for e in pool]).round(3))
print(pool[1].masscart, round(Evaluator()(pool[0]), 3))
test_env = EnvFactory("CartPole-v1")(9)
o, d, n = test_env.reset(), False, 0
while not d:
    o, r, d, _ = test_env.step(int(o[2] > 0))
    n += 1
print(n)
