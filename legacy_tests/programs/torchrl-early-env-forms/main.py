import contextlib
import io

import numpy as np
import torch
from tensordict import TensorDict
from torchrl.collectors import SyncDataCollector
from torchrl.data import BoundedTensorSpec, CompositeSpec, UnboundedContinuousTensorSpec
from torchrl.envs import EnvBase, GymLikeEnv
from torchrl.envs.utils import check_env_specs


def inputs():
    return CompositeSpec(action=BoundedTensorSpec(-1, 1, (2,)), observation=UnboundedContinuousTensorSpec((2,)))


class Drift(EnvBase):
    """Declares no reward."""

    def __init__(self):
        super().__init__()
        self.observation_spec = CompositeSpec(observation=UnboundedContinuousTensorSpec((2,)))
        self.input_spec = inputs()

    def _reset(self, tensordict):
        return TensorDict({"observation": torch.ones(2)}, [])

    def _step(self, tensordict):
        place = tensordict["observation"] + tensordict["action"]
        return TensorDict({"next": {"observation": place, "reward": place.sum(), "done": torch.tensor([False])}}, [])

    def _set_seed(self, seed):
        pass


class Preset(EnvBase):
    def __new__(cls, *args, **kwargs):
        cls._output_spec = CompositeSpec()
        cls._output_spec["observation"] = CompositeSpec(observation=UnboundedContinuousTensorSpec((2,)))
        cls._output_spec["reward"] = UnboundedContinuousTensorSpec((1,))
        cls._input_spec = inputs()
        return super().__new__(cls)

    def _reset(self, tensordict):
        return TensorDict({"observation": torch.ones(2)}, [])

    def _step(self, tensordict):
        place = tensordict["observation"] * tensordict["action"]
        return TensorDict({"next": {"observation": place, "reward": place[:1], "done": torch.tensor([False])}}, [])

    def _set_seed(self, seed):
        pass


class Counter:
    def reset(self):
        self.count = np.zeros(2, dtype=np.float32)
        return self.count

    def step(self, action):
        self.count = self.count + action
        return self.count, 0.5, bool(self.count[0] > 1), {}


class Wrapped(GymLikeEnv):
    def _check_kwargs(self, kwargs):
        pass

    def _build_env(self):
        return Counter()

    def _init_env(self):
        pass

    def _make_specs(self, env):
        self.observation_spec = CompositeSpec(observation=UnboundedContinuousTensorSpec((2,)))
        self.action_spec = BoundedTensorSpec(-1, 1, (2,))
        self.reward_spec = UnboundedContinuousTensorSpec((1,))

    def _set_seed(self, seed):
        pass


class Keyed(torch.nn.Module):
    in_keys, out_keys = ["observation"], ["action"]

    def forward(self, data):
        return data.set("action", data["observation"] / 4)


def half(data):
    return data.set("action", torch.full((2,), 0.5))


print(Drift().rollout(2, half)["next", "reward"].tolist(), tuple(Drift().done_spec.shape))
print(Preset().rollout(2, Keyed())["next", "reward"].tolist())
print(Wrapped().rollout(5, half)["next", "done"].tolist())
for batch in SyncDataCollector(Drift(), Keyed(), frames_per_batch=2, total_frames=2):
    print(batch["action"].tolist())

torch.manual_seed(5)
with contextlib.redirect_stdout(io.StringIO()):
    check_env_specs(Drift())
print(round(torch.rand(()).item(), 4))
