import torch
from tensordict import TensorDict
from torchrl.envs.transforms import RewardScaling, ToTensorImage, UnsqueezeTransform
from torchrl.modules import MLP

frame = TensorDict({"pixels": torch.full((4, 5, 3), 255, dtype=torch.uint8)}, [])
pixels = ToTensorImage(True)(frame)["pixels"]
print(tuple(pixels.shape), pixels.max().item())

step = TensorDict({"reward": torch.tensor([3.0])}, [])
print(RewardScaling(1.0, 2.0, ["reward"], True)(step)["reward"].tolist())

step = TensorDict({"speed": torch.zeros(2)}, [])
print(tuple(UnsqueezeTransform(unsqueeze_dim=-1, in_keys=["speed"])(step)["speed"].shape))

network = MLP(3, 2, 1, 4, torch.nn.ReLU, None, None, None, False)
print([name for name, _ in network.named_parameters()])
