import torch
from tensordict import TensorDict
from torchrl.data import BoundedTensorSpec, CompositeSpec, UnboundedContinuousTensorSpec
from torchrl.envs import EnvBase, RewardSum, TransformedEnv


def describe(self):
    self.observation_spec = CompositeSpec(place=UnboundedContinuousTensorSpec((1,)))
    self.action_spec = BoundedTensorSpec(minimum=-1, maximum=1, shape=(1,))
    self.reward_spec = UnboundedContinuousTensorSpec((1,))


def begin(self, tensordict):
    self.at = torch.rand(1)
    return TensorDict({"place": self.at.clone()}, [])


def advance(self, tensordict):
    self.at = self.at + tensordict["action"].abs()
    after = {"place": self.at.clone(), "reward": -self.at, "done": self.at > 2}
    return TensorDict({"next": after}, [])


class Line(EnvBase):
    _describe = describe
    _reset = begin
    _step = advance

    def __init__(self):
        super().__init__()
        self._describe()

    def _set_seed(self, seed):
        pass


envs = {name: TransformedEnv(Line(), RewardSum()) for name in ("train", "test")}
for seed, (name, env) in enumerate(envs.items(), 3):
    env.set_seed(seed)
    data = env.rollout(20, lambda td: td.set("action", torch.rand(1)))
    print(name, len(data), [round(each, 4) for each in data["next", "episode_reward"].flatten().tolist()])
    print(env.action_spec.space.maximum.tolist())
