import torch
from tensordict import TensorDict
from torchrl.data import CompositeSpec, UnboundedContinuousTensorSpec, BoundedTensorSpec
from torchrl.envs import EnvBase, TransformedEnv, Transform, Compose


def _step(td):
    x = td["x"] + td["action"]
    out = TensorDict({"next": {"x": x, "reward": -x.abs(), "done": x > 2.5}}, td.shape)
    return out


def _reset(self, td=None):
    return TensorDict({"x": torch.tensor([[0.0], [-1.0]])}, [2])


class Walk(EnvBase):
    def __init__(self):
        super().__init__(device="cpu", batch_size=[2])
        self.observation_spec = CompositeSpec(x=UnboundedContinuousTensorSpec((2, 1)), shape=(2,))
        self.action_spec = BoundedTensorSpec(minimum=-1, maximum=1, shape=(2, 1))
        self.reward_spec = UnboundedContinuousTensorSpec((2, 1))

    _step = staticmethod(_step)
    _reset = _reset

    def _set_seed(self, seed):
        pass


class Base(Transform):
    def __init__(self, keys):
        super().__init__(in_keys=keys)


class Scale(Base):
    def __init__(self, by):
        super().__init__(["reward"])
        self.by = by

    def _apply_transform(self, value):
        return value * self.by


class Counted(Scale):
    episodes = 0

    def reset(self, tensordict):
        self.episodes += 1
        return super().reset(tensordict)


class Loud(Counted):
    def reset(self, tensordict):
        self.by += 1
        return super().reset(tensordict)


loud = Loud(2)
env = TransformedEnv(Walk(), Compose(Scale(3), loud))
data = env.rollout(5, lambda td: td.set("action", torch.ones(2, 1)))
print(data["next", "reward"].flatten().tolist(), data["x"].flatten().tolist(), loud.episodes)
