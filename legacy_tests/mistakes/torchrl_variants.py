"""The ways in which TorchRL's own code draws, resets and rounds. Each program runs on today's release on both sides."""

from legacy_tests.mistakes.together import edited, first_differences

_IMPORTS = "import torch, torchrl.collectors, torchrl.data, torchrl.envs\ntorch.set_num_threads(1)"

_STATELESS = """\
import torch
from tensordict import TensorDict
from torchrl.data import Composite, Unbounded
from torchrl.envs import EnvBase

def _step(data):
    place = data["place"] + data["action"] + torch.randn(1)
    return TensorDict(place=place, reward=place, done=torch.zeros(1, dtype=bool))

class Drift(EnvBase):
    _step = staticmethod(_step)

    def _reset(self, data):
        return TensorDict(place=torch.rand(1, generator=self.rng))

    def _set_seed(self, seed):
        self.rng = torch.manual_seed(seed)

env = Drift()
env.observation_spec, env.action_spec = Composite(place=Unbounded(1)), Unbounded(1)
env.set_seed(0)
for episode in range(3):
    env.rollout(4)
"""
_COLLECTOR = """\
from torchrl.collectors import Collector
from torchrl.envs import GymEnv

env = GymEnv("Pendulum-v1")
env.set_seed(42)
env.reset(), env.reset()
collector = Collector(env, frames_per_batch=2, total_frames=4)
collector.set_seed(42)
list(collector)
"""
_BUFFER = """\
import numpy, torch
from torchrl.data import LazyTensorStorage, PrioritizedReplayBuffer

numpy.random.seed(0)
buffer = PrioritizedReplayBuffer(alpha=0.7, beta=0.5, storage=LazyTensorStorage(20_000), batch_size=256)
rewards = torch.arange(20_000.0).sin()
buffer.update_priority(buffer.extend(rewards), 2 + rewards)
value = torch.zeros(1, requires_grad=True)
optimizer = torch.optim.SGD([value], 0.1)
for _ in range(20):
    batch, info = buffer.sample(return_info=True)
    optimizer.zero_grad()
    (info.get("priority_weight", info.get("_weight")) * (batch - value).square()).mean().backward()
    optimizer.step()
"""
_PREFETCH = """\
import torch
from torchrl.data import LazyTensorStorage, ReplayBuffer

torch.manual_seed(0)
buffer = ReplayBuffer(storage=LazyTensorStorage(300), batch_size=8, prefetch=3)
value = torch.zeros(1, requires_grad=True)
optimizer = torch.optim.SGD([value], 0.1)
for _ in range(20):
    buffer.extend(torch.randn(20))
    optimizer.zero_grad()
    (buffer.sample() - value).square().mean().backward()
    optimizer.step()
"""

# A program, what to replace in it and with what, and the start of the field that then differs.
VARIANTS = {
    "a stateless env": (_STATELESS, "env.set_seed(0)", "env.set_seed(0), torch.rand(7)", None),
    "a stateless env, reseeded": (_STATELESS, "env.rollout(4)", "env.set_seed(0), env.rollout(4)", "the seed of torch"),
    "a collector that is seeded after its reset": (_COLLECTOR, "list(", "tuple(", None),
    "a collector with another seed": (_COLLECTOR, "collector.set_seed(42)", "collector.set_seed(4)", "reset"),
    "a buffer that prefetches": (_PREFETCH, "seed(0)", "seed(0), torch.rand(7)", None),
    "a smaller storage": (_PREFETCH, "300", "200", "the (loss|gradient)"),
}
PRIORITIZED = {
    "priorities that round otherwise": (
        _BUFFER,
        "2 + rewards",
        "2 + rewards + 1e-5 * (torch.arange(20_000) < 9000)",
        None,
    ),
    "another exponent of the priorities": (_BUFFER, "0.7", "0.69", "the (loss|gradient)"),
}


def compared(folder, variants):
    pairs = {name: (source, edited(source, right, wrong)) for name, (source, right, wrong, _) in variants.items()}
    return first_differences(folder, _IMPORTS, pairs)
