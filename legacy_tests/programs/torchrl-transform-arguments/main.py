import torch
from tensordict import TensorDict
from torchrl.envs import CatFrames, ToTensorImage, TransformedEnv
from torchrl.envs.libs.gym import GymEnv

env = TransformedEnv(GymEnv("Pendulum-v1"), CatFrames(N=3, dim=-1, in_keys=["observation"], padding="zeros"))
env.set_seed(0)
print((env.rollout(4)["observation"] == 0).sum(-1).tolist())

depth = TensorDict({"depth": torch.full((2, 2, 3), 51.0)}, [])
image = ToTensorImage(in_keys=["depth"])(depth)["depth"]
print(tuple(image.shape), round(image.mean().item(), 4))
