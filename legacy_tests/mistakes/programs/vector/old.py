"""Two envs whose episodes end at step 200."""

import gym
import torch

if __name__ == "__main__":
    torch.manual_seed(0)
    policy = torch.nn.Linear(2, 3)
    envs = gym.vector.SyncVectorEnv([lambda: gym.make("MountainCar-v0")] * 2)
    envs.seed(3)
    observations = envs.reset()
    for _ in range(230):
        actions = torch.distributions.Categorical(logits=policy(torch.tensor(observations))).sample()
        observations, *_ = envs.step(actions.numpy())
    envs.close()
