"""A cast that was copied from a MuJoCo script, on an env whose observations are floats already."""
import torch
from torchrl.envs import DoubleToFloat, TransformedEnv
from torchrl.envs.libs.gym import GymEnv

env = TransformedEnv(GymEnv("Pendulum-v1"), DoubleToFloat(in_keys=["observation"]))
env.set_seed(0)
data = env.rollout(4, lambda td: td.set("action", torch.ones(1)))
print(data["observation"].dtype, [round(each, 3) for each in data["observation"][:, 2].tolist()])
