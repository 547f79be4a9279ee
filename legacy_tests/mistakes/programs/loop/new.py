"""A fixed stochastic policy that never reaches the goal, so each episode ends at the limit of 200 steps."""

import gymnasium as gym
import torch


class Bonus(gym.Wrapper):
    def step(self, action):
        observation, reward, terminated, truncated, info = self.env.step(action)
        reward = reward + 5 * (terminated or truncated) + abs(float(observation[1]))
        return observation, reward, terminated, truncated, info


torch.manual_seed(1)
policy = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Softmax(-1))
env = Bonus(gym.make("MountainCar-v0"))
observation, _ = env.reset(seed=3)
for step in range(1, 421):
    if step == 50:
        env.unwrapped.gravity = 0.01
    action = torch.distributions.Categorical(probs=policy(torch.tensor(observation))).sample()
    observation, reward, terminated, truncated, info = env.step(action.item())
    if terminated or truncated:
        print("timed out:", truncated)
        observation, _ = env.reset()
