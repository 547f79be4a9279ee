"""Potential-based reward shaping, which needs both ends of a step."""
import torch
from torchrl.envs import Transform, TransformedEnv
from torchrl.envs.libs.gym import GymEnv


def potential(observation):
    return -observation[..., 2:3].abs()


class Shaping(Transform):
    def __init__(self, gamma):
        super().__init__(in_keys=[])
        self.gamma = gamma

    def _step(self, tensordict):
        before = potential(tensordict["observation"])
        after = potential(tensordict["next", "observation"])
        reward = tensordict.get(("next", "reward"))
        tensordict.set(("next", "reward"), reward + 10 * (self.gamma * after - before))
        return tensordict


def always_right(td):
    return td.set("action", torch.tensor([0, 1]))


env = TransformedEnv(GymEnv("CartPole-v1"), Shaping(gamma=0.9))
env.set_seed(2)
data = env.rollout(5, always_right)
print([round(r, 3) for r in data["next", "reward"].flatten().tolist()])
