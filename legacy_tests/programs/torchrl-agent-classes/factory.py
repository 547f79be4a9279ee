import contextlib, io
import torch
from torchrl.collectors import SyncDataCollector
from torchrl.data import TensorDictReplayBuffer, LazyTensorStorage
from torchrl.envs import TransformedEnv, RewardScaling
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import TensorDictModule


class Lean(torch.nn.Module):
    def forward(self, obs):
        right = (obs[..., 2] > 0.1).long()
        return torch.nn.functional.one_hot(right, 2)


def make_env():
    with contextlib.redirect_stdout(io.StringIO()):
        return TransformedEnv(GymEnv("CartPole-v1"), RewardScaling(0.0, 0.5))


def make_collector(cfg):
    policy = TensorDictModule(Lean(), in_keys=["observation"], out_keys=["action"])
    kwargs = dict(frames_per_batch=cfg["frames"], total_frames=cfg["frames"], passing_device="cpu")
    collector = SyncDataCollector(make_env(), policy, **kwargs)
    collector.set_seed(0)
    return collector


def make_buffer(size):
    return TensorDictReplayBuffer(size, storage=LazyTensorStorage(size))
