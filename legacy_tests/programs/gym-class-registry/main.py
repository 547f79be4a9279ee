"""A class registry, a base agent with a template method, eval by partial."""
import functools
import gym

ALGOS = {}
def algo(cls):
    ALGOS[cls.__name__] = cls
    return cls

class Base:
    def __init__(self, env):
        self.env = env
    def train(self):
        return self.episode(self.env)
    def episode(self, env):
        raise NotImplementedError

@algo
class Greedy(Base):
    def episode(self, env):
        env.seed(2)
        return env.reset().round(3), env.theta_threshold_radians

def evaluate(env, seed):
    env.seed(seed)
    return env.reset().round(3), env.x_threshold

print(ALGOS["Greedy"](gym.make("CartPole-v1")).train())
final = functools.partial(evaluate, seed=5)
print(final(gym.make("CartPole-v1")))
