"""A fixed stochastic policy that never reaches the goal, so each episode ends at the limit of 200 steps."""

import gym
import torch


class Bonus(gym.Wrapper):
    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        return observation, reward + 5 * done + abs(float(observation[1])), done, info


torch.manual_seed(1)
policy = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Softmax(-1))
env = Bonus(gym.make("MountainCar-v0"))
env.seed(3)
observation = env.reset()
for step in range(1, 421):
    if step == 50:
        env.unwrapped.gravity = 0.01
    action = torch.distributions.Categorical(probs=policy(torch.tensor(observation))).sample()
    observation, reward, done, info = env.step(action.item())
    if done:
        print("timed out:", info.get("TimeLimit.truncated", False))
        observation = env.reset()
