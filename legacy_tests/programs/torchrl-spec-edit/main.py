"""A goal-reaching variant that adds an entry to its parent's specs."""
import torch
from tensordict import TensorDict
from torchrl.data import BoundedTensorSpec, CompositeSpec, UnboundedContinuousTensorSpec
from torchrl.envs import EnvBase, StepCounter, TransformedEnv


class Line(EnvBase):
    def __init__(self):
        super().__init__()
        self.observation_spec = CompositeSpec(x=UnboundedContinuousTensorSpec((1,)))
        self.action_spec = BoundedTensorSpec(-1, 1, (1,))
        self.reward_spec = UnboundedContinuousTensorSpec((1,))

    def _reset(self, tensordict):
        return TensorDict({"x": torch.zeros(1)}, [])

    def _step(self, tensordict):
        x = tensordict["x"] + tensordict["action"]
        return TensorDict({"x": x, "reward": x.clone(), "done": x > 10}, [])

    def _set_seed(self, seed):
        pass


class GoalLine(Line):
    """The key next_goal is the goal after this one, and has nothing to do with a step."""

    def __init__(self):
        super().__init__()
        self.observation_spec["next_goal"] = BoundedTensorSpec(0, 20, (1,))

    def _reset(self, tensordict):
        return super()._reset(tensordict).set("next_goal", torch.full((1,), 2.0))

    def _step(self, tensordict):
        out = super()._step(tensordict)
        out["next_goal"] = out["x"].floor() + 2
        return out


line = GoalLine()
line.observation_spec["x"] = BoundedTensorSpec(-11, 11, (1,))
env = TransformedEnv(env=line, transform=StepCounter(3))
print(sorted(env.observation_spec.keys()), env.observation_spec["x"].space.high.tolist())
data = env.rollout(10, lambda td: td.set("action", torch.full((1,), 0.75)))
print(data["next_goal"].flatten().tolist(), data["next", "next_goal"].flatten().tolist())
print(data["done"].flatten().tolist(), data["next", "done"].flatten().tolist())
