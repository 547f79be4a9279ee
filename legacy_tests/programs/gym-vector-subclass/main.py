"""A vector env that runs each of its envs for one episode, and takes actions only for those still going."""

import gym
import numpy as np
from gym.wrappers import TimeLimit


class OneEpisodeEach(gym.vector.SyncVectorEnv):
    def step_wait(self):
        going = np.flatnonzero(~self._dones)
        for at, action in zip(going, self._actions):
            _, self._rewards[at], self._dones[at], _ = self.envs[at].step(action)
        return None, self._rewards[going], self._dones.copy(), {"going": going.tolist()}


def limited(steps):
    return lambda: TimeLimit(gym.make("MountainCar-v0"), steps)


envs = OneEpisodeEach([limited(1), limited(3), limited(2)])
for _ in range(2):
    envs.reset()
    dones = np.zeros(3, bool)
    while not dones.all():
        _, rewards, dones, infos = envs.step([0] * int((~dones).sum()))
        print(rewards.tolist(), dones.tolist(), infos["going"])
