import gym
import numpy as np


class Lifts(gym.Env):
    def __init__(self, n_agents=3):
        self.n_agents = n_agents
        self.action_space = gym.spaces.MultiDiscrete([3] * n_agents)
        self.observation_space = gym.spaces.MultiDiscrete([20] * n_agents)

    def reset(self):
        self._floors = [0] * self.n_agents
        self._agent_dones = [False for _ in range(self.n_agents)]
        return list(self._floors)

    def step(self, action_n):
        for i, action in enumerate(action_n):
            if not self._agent_dones[i]:
                self._floors[i] += action
                self._agent_dones[i] = self._floors[i] >= 3 + i
        return list(self._floors), [-1.0] * self.n_agents, self._agent_dones, {}


class AsArrays(gym.Wrapper):
    def step(self, action_n):
        obs_n, reward_n, done_n, info = self.env.step(action_n)
        return np.array(obs_n), np.array(reward_n), np.array(done_n), info


class Central(gym.Wrapper):
    def step(self, action_n):
        obs_n, reward_n, done_n, info = self.env.step(action_n)
        return obs_n, sum(reward_n), all(done_n), info


tower = AsArrays(Lifts())
print(tower.reset(), tower.n_agents)
for _ in range(4):
    floors, rewards, arrived, _ = tower.step([2, 1, 2])
    print(floors.tolist(), float((rewards * ~arrived).sum()), bool(arrived.all()))

joint = Central(Lifts(2))
floors, done, total = joint.reset(), False, 0.0
while not done:
    floors, reward, done, _ = joint.step([1, 1])
    total += reward
print(floors, total)
