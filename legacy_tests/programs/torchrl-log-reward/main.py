import torch
from tensordict import TensorDict
from torchrl import trainers
from torchrl.trainers import LogReward

batch = TensorDict({"next": {"reward": torch.tensor([[1.0], [3.0]]), "bonus": torch.tensor([[4.0], [6.0]])}}, [2])
hooks = [
    LogReward(),
    LogReward("train/return", True),
    trainers.LogReward(logname="bonus", reward_key=("next", "bonus")),
]
for hook in hooks:
    print(hook(batch), hook.reward_key)
