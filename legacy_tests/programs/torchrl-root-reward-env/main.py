"""A leaking tank, and a tabular look at one controller."""
import torch
from tensordict import TensorDict
from torchrl.data import CompositeSpec, NdBoundedTensorSpec, NdUnboundedContinuousTensorSpec
from torchrl.envs import EnvBase
from torchrl.envs.utils import step_mdp


class Tank(EnvBase):
    def __init__(self):
        super().__init__()
        self.observation_spec = CompositeSpec(level=NdUnboundedContinuousTensorSpec((1,)))
        self.action_spec = NdBoundedTensorSpec(0.0, 3.0, (1,))
        self.reward_spec = NdUnboundedContinuousTensorSpec((1,))

    def _reset(self, tensordict=None, **kwargs):
        return TensorDict({"level": torch.ones(1)}, [])

    def _step(self, tensordict):
        level = 0.75 * tensordict["level"] + tensordict["action"]
        out = TensorDict({"level": level}, [])
        out["reward"] = -(level - 4).abs()
        out["done"] = level > 5
        return out

    def _set_seed(self, seed):
        pass


def pour(td):
    td["action"] = torch.full((1,), 2.0)
    return td


def discounted_return(trajectory, gamma):
    value = 0.0
    for t in reversed(range(trajectory.shape[0])):
        step = trajectory[t]
        value = step.get("reward").item() + gamma * value * (not step.get("done").item())
    return value


env = Tank()
data = env.rollout(10, pour)
print(data["done"].flatten().tolist(), f"{discounted_return(data, 0.9):.4f}")

td = env.reset()
for _ in range(10):
    td = env.step(pour(td))
    finished = td["done"].any()
    print(f"{td['next']['level'].item():.3f} {td['reward'].item():.3f}")
    td = step_mdp(td)
    if finished:
        break
print("done" in td.keys(), "reward" in td.keys())
