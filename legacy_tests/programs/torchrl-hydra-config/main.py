import torch
from hydra.utils import instantiate
from omegaconf import OmegaConf
from tensordict import TensorDict

config = OmegaConf.load("config.yaml")
specs = instantiate(config.specs)
print(sorted(specs.keys()), specs["action"].project(torch.tensor([3.0])).tolist(), specs["gear"].space.n)

batch = TensorDict({"next": {"reward": torch.tensor([[1.0], [3.0]])}}, [2])
print(instantiate(config.hook)(batch))
