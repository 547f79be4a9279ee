import gym
import numpy as np
from gym import spaces, wrappers
from gym.envs.registration import register

register(id="Det-v0", entry_point="gym.envs.toy_text:FrozenLakeEnv", kwargs={"map_name": "4x4", "is_slippery": False}, max_episode_steps=5)
env = gym.make("Det-v0")
env.reset()
env.render()
print(env.spec.timestep_limit, env.env.desc.shape)
for a in [1, 1, 2, 2, 0]:
    s, r, d, info = env.step(a)
print(s, d, sorted(info))


class Norm(gym.ActionWrapper):
    def _action(self, a):
        return a * 2

    def _reverse_action(self, a):
        return a / 2


print(Norm(gym.make("MountainCarContinuous-v0")).action(1))
print(spaces.Box(low=0, high=255, shape=(2, 2)).dtype, spaces.Box(low=0, high=1, shape=(2,)).dtype)
