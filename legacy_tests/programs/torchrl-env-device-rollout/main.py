"""A scripted planner on Pendulum, and an edit to its rollout."""
import torch
from torchrl.envs.libs.gym import GymEnv


def describe(env):
    return f"{env.device.type} {tuple(env.observation_spec['observation'].shape)}"


class Planner:
    """Notes the steps that it thought twice about."""

    def __init__(self):
        self.calls = 0

    def __call__(self, td):
        self.calls += 1
        td["action"] = torch.full((1,), 0.1 * self.calls, device=td.device)
        if self.calls > 2:
            td["second_thought"] = torch.ones(1)
        return td


env = GymEnv("Pendulum-v1")
print(describe(env))
data = env.rollout(4, Planner())
print(data.device, data.is_contiguous())
data["action"][0] = 0.0
print([round(x, 2) for x in data["action"].flatten().tolist()])
