import itertools
import gym
import numpy as np
from dataclasses import dataclass, field

@dataclass
class Branching:
    env: gym.Env = field(default_factory=lambda: gym.make("MountainCar-v0"))

    def lookahead(self, action):
        import copy
        twin = copy.deepcopy(self.env)
        for depth in itertools.count(1):
            match twin.step(action):
                case (obs, _, True, info):
                    return depth, round(float(obs[0]), 4), info.get("TimeLimit.truncated")
                case (obs, _, False, _) if depth == 30:
                    return depth, round(float(obs[0]), 4), None

b = Branching()
b.env.seed(4)
print(np.round(b.env.reset(), 4))
for t in range(185):
    b.env.step(t // 20 % 3)
    if t % 60 == 0:
        print([b.lookahead(a) for a in range(3)])
