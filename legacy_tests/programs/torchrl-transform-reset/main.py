"""Smoothing and squashing CartPole's observations."""
import torch
from torchrl.envs import Compose, ObservationTransform, Transform, TransformedEnv
from torchrl.envs.libs.gym import GymEnv


class Smooth(Transform):
    def __init__(self, in_keys, weight=0.5):
        super().__init__(in_keys=in_keys)
        self.weight = weight
        self.average = None

    def reset(self, tensordict):
        self.average = None
        return tensordict

    def _apply_transform(self, obs):
        if self.average is None:
            self.average = obs
        self.average = self.weight * self.average + (1 - self.weight) * obs
        return self.average


class Squash(ObservationTransform):
    def _apply_transform(self, obs):
        return torch.tanh(10 * obs)


class Penalty(Transform):
    """Has no key to work on at reset."""

    def _apply_transform(self, reward):
        return reward - 0.25


def always_right(td):
    return td.set("action", torch.tensor([0, 1]))


env = TransformedEnv(
    env=GymEnv("CartPole-v1"),
    transform=Compose(Smooth(["observation"]), Squash(in_keys=["observation"]), Penalty(["reward"])),
)
env.set_seed(11)
for episode in range(2):
    data = env.rollout(3, always_right)
    print(episode, [round(x, 3) for x in data["observation"][:, 0].tolist()])
    print(episode, [round(x, 3) for x in data["next", "observation"][:, 1].tolist()])
print(data["next", "reward"].flatten().tolist())
