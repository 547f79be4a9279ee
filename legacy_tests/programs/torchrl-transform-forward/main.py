"""A home-made transform that remembers something for one episode."""
import contextlib
import io

import torch
from torchrl.envs import TransformedEnv
from torchrl.envs.libs.gym import GymEnv
from torchrl.envs.transforms import Transform


class PeakSpeed(Transform):
    """Replaces the cart's speed with the highest seen in this episode."""

    inplace = False

    def __init__(self):
        super().__init__(keys_in=["next_observation"])
        self.peak = 0.0
        self.episodes = 0

    def reset(self, tensordict):
        self.peak = 0.0
        self.episodes += 1
        return tensordict

    def forward(self, tensordict):
        obs = tensordict.get("next_observation").clone()
        self.peak = max(self.peak, obs[1].abs().item())
        obs[1] = self.peak
        tensordict.set("next_observation", obs)
        return tensordict


def zigzag(td):
    side = int(td["observation"][3] > 0)
    return td.set("action", torch.eye(2, dtype=torch.long)[side])


peak = PeakSpeed()
with contextlib.redirect_stdout(io.StringIO()):  # the library prints a notice
    env = TransformedEnv(GymEnv("CartPole-v1"), peak)
env.set_seed(5)
for _ in range(2):
    data = env.rollout(max_steps=4, policy=zigzag)
    print([round(x, 3) for x in data["observation"][:, 1].tolist()])
    print([round(x, 3) for x in data["next_observation"][:, 1].tolist()])
print("episodes", peak.episodes)
