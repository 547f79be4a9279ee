"""Bound methods, property setters, setattr from a config, a class-level env."""
import gym

class Agent:
    def __init__(self, **config):
        for k, v in config.items():
            setattr(self, k, v)
    def warm(self):
        self.task.seed(1)
        return self.task.reset()

class Runner:
    @property
    def env(self): return self._env
    @env.setter
    def env(self, value):
        value.seed(5)
        self._env = value
    def first(self):
        return self._env.reset()

def rollout(world, n):
    reset, step = world.reset, world.step
    obs = reset()
    for t in range(n):
        obs, r, done, _ = step(int(obs[2] > 0))
        if done:
            break
    return t

a = Agent(task=gym.make("CartPole-v1"))
print(a.warm().round(3))
r = Runner()
r.env = gym.make("CartPole-v1")
print(r.first().round(3))
print(rollout(a.task, 100))
