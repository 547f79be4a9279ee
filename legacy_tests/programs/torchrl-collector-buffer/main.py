"""The collector fills the replay buffer itself, from two envs at once."""
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import SyncDataCollector
from torchrl.data import LazyTensorStorage, ReplayBuffer
from torchrl.envs import GymEnv, SerialEnv

net = torch.nn.Linear(3, 1)
torch.nn.init.zeros_(net.weight)
torch.nn.init.constant_(net.bias, 0.25)
policy = TensorDictModule(net, in_keys=["observation"], out_keys=["action"])

buffer = ReplayBuffer(storage=LazyTensorStorage(100), batch_size=3)
collector = SyncDataCollector(
    SerialEnv(2, lambda: GymEnv("Pendulum-v1")),
    policy,
    frames_per_batch=8,
    total_frames=16,
    replay_buffer=buffer,
)
for _ in collector:
    sample = buffer.sample()
    print(len(buffer), tuple(sample.shape), tuple(sample["action"].shape))
collector.shutdown()
