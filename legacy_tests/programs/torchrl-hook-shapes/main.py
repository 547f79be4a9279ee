"""Transforms whose keys, variables and specs are not written the usual way."""

import torch
from tensordict import TensorDict
from torchrl.data import BoundedTensorSpec, CompositeSpec, UnboundedContinuousTensorSpec
from torchrl.envs import EnvBase, TransformedEnv
from torchrl.envs.transforms import Transform


class Walk(EnvBase):
    def __init__(self):
        super().__init__()
        self.observation_spec = CompositeSpec(observation=UnboundedContinuousTensorSpec((1,)))
        self.action_spec = BoundedTensorSpec(-1, 1, (1,))
        self.reward_spec = UnboundedContinuousTensorSpec((1,))

    def _set_seed(self, seed):
        pass

    def _reset(self, td=None):
        self.x = torch.ones(1)
        return TensorDict({"observation": self.x.clone()}, [])

    def _step(self, td):
        self.x = self.x + td["action"]
        outcome = {"observation": self.x.clone(), "reward": self.x * 2, "done": torch.zeros(1, dtype=torch.bool)}
        return TensorDict({"next": outcome}, [])


class Double(Transform):
    def __init__(self, keys=None, out_keys=None):
        super().__init__(keys if keys else ["observation"], out_keys)

    def _apply_transform(self, value):
        return value * 2


class Triple(Transform):
    def __init__(self, config):
        super().__init__(in_keys=config["in"], out_keys=config.get("out"))

    def _apply_transform(self, value):
        return value * 3


class RewardFrom(Transform):
    def __init__(self, **keys):
        super().__init__(out_keys=["reward"], **keys)

    def _apply_transform(self, value):
        return value - 1


class Logged(Transform):
    path = ("reward",)

    def __init__(self):
        super().__init__([])

    def _step(self, td):
        def halved(td):
            return td / 2

        outcome = td["next"]
        outcome = outcome.clone()
        outcome["reward"] *= 0
        self.last = outcome
        td[("next", *self.path)] += halved(td["action"])
        return td


class Wider(Transform):
    def __init__(self):
        super().__init__([])

    def transform_input_spec(self, spec):
        wider = spec.clone()
        wider["action"] = BoundedTensorSpec(-2, 2, (3,))
        return wider


def show(transform):
    steps = TransformedEnv(Walk(), transform).rollout(3, lambda td: td.set("action", torch.ones(1)))
    print(steps["next", "observation"].flatten().tolist(), steps["next", "reward"].flatten().tolist())


show(Double())
show(Double(["reward"], ["observation"]))
show(Triple({"in": ["reward"]}))
show(RewardFrom(in_keys=["observation"]))
show(Logged())
print(TransformedEnv(Walk(), Wider()).action_spec.shape)
