"""Nothing but `set_seed` seeds torch, which draws the weights and the noise."""
import torch
from torchrl.collectors import SyncDataCollector
from torchrl.envs import StepCounter, TransformedEnv
from torchrl.envs.libs.gym import GymEnv

SEEDS = iter([5, 6])


def show(label, values):
    print(label, [round(each, 4) for each in values.flatten().tolist()])


def restart(env, seed=None):
    env.set_seed(seed)
    show(f"after {seed}", torch.rand(2))


env = TransformedEnv(GymEnv("Pendulum-v1"), StepCounter())
print("next seed", env.set_seed(99))
show("weights", torch.nn.Linear(3, 1).weight)
restart(env, 3)
restart(env)

collector = SyncDataCollector(lambda: GymEnv("Pendulum-v1"), None, frames_per_batch=2, total_frames=2)
collector.set_seed(next(SEEDS))
show("noise", torch.rand(2))
print("left", list(SEEDS))
