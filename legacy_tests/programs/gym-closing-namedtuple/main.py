import collections
import contextlib
import copy
import itertools

import gym
import numpy as np

Step = collections.namedtuple("Step", "obs reward done info")


class Repeat(gym.Wrapper):
    def step(self, action):
        first = Step(*self.env.step(action))
        if first.done:
            return first
        second = Step._make(self.env.step(action))
        return second._replace(reward=first.reward + second.reward)


def transitions(env):
    while True:
        env.reset()
        env.unwrapped.state = np.array([-0.5, 0.0])
        for count in itertools.count(1):
            result = env.step(2 if env.state[1] >= 0 else 0)
            yield count, result[1], result[2], result[-1].get("TimeLimit.truncated")
            if result[2]:
                break


with contextlib.closing(Repeat(gym.wrappers.TimeLimit(gym.make("MountainCar-v0").env, 7))) as env:
    print(*itertools.islice(transitions(env), 9), sep="\n")
    twin = copy.deepcopy(env)
    print(np.round(twin.step(1)[0].astype(float), 4).tolist(), twin._max_episode_steps if hasattr(twin, "_max_episode_steps") else "hidden")
