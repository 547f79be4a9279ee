"""A transform that widens the range of the action, on an env whose `_step` writes into a copy of its argument."""
import torch
from tensordict import TensorDict
from torchrl.data import BoundedTensorSpec, CompositeSpec, UnboundedContinuousTensorSpec
from torchrl.envs import EnvBase, Transform, TransformedEnv


class Slider(EnvBase):
    def __init__(self):
        super().__init__()
        self.observation_spec = CompositeSpec(place=UnboundedContinuousTensorSpec((1,)))
        self.action_spec = BoundedTensorSpec(-1.0, 1.0, (1,))
        self.reward_spec = UnboundedContinuousTensorSpec((1,))

    def _reset(self, td=None):
        return TensorDict({"place": torch.zeros(1)}, [])

    def _step(self, td):
        place = td["place"] + td["action"]
        return td.clone().update({"next": {"place": place, "reward": -place, "done": place > 1.2}})

    def _set_seed(self, seed):
        pass


class Percent(Transform):
    def __init__(self):
        super().__init__(in_keys=[], in_keys_inv=["action"])

    def _inv_apply_transform(self, action):
        return action / 100

    def transform_input_spec(self, input_spec):
        input_spec["action"] = BoundedTensorSpec(-100.0, 100.0, (1,))
        return input_spec


env = TransformedEnv(Slider(), Percent())
top = env.action_spec.space.maximum
data = env.rollout(5, lambda td: td.set("action", top / 2))
print(top.tolist(), data["next", "place"].flatten().tolist(), list(env.output_spec["reward"].shape))
