import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors.collectors import DataCollectorBase, SyncDataCollector
from torchrl.envs import GymEnv, StepCounter, TransformedEnv
from torchrl.envs.utils import set_exploration_mode
from torchrl.modules import ProbabilisticActor, TanhNormal


class Head(torch.nn.Module):
    def forward(self, observation):
        loc = observation[..., :1]
        return loc, torch.ones_like(loc)


def make_actor(bounded):
    if bounded:
        distribution = TanhNormal
        settings = {"min": -2.0, "max": 2.0}
    else:
        distribution = torch.distributions.Normal
        settings = {}
    head = TensorDictModule(Head(), ["observation"], ["loc", "scale"])
    return ProbabilisticActor(
        head, in_keys=["loc", "scale"], distribution_class=distribution, distribution_kwargs=settings
    )


class Counting(SyncDataCollector):
    def __init__(self, env, policy, **kwargs):
        super().__init__(env, policy, frames_per_batch=4, **kwargs)


env = TransformedEnv(env=GymEnv("Pendulum-v1"), transform=StepCounter(3))
collector = Counting(env, make_actor(True), total_frames=8, reset_when_done=True)
print(isinstance(collector, DataCollectorBase))
for batch in collector:
    print(batch["next", "step_count"].flatten().tolist(), bool(batch["action"].abs().max() <= 2))
collector.shutdown()

with set_exploration_mode("mean"):
    start = env.reset()
    print(bool(make_actor(False)(start)["action"] == start["observation"][0]))
