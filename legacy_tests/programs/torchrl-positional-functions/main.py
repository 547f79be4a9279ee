"""Q-values, padding and advantages for episodes of unequal length."""
import torch
from tensordict import TensorDict
from tensordict.tensordict import pad_sequence
from torchrl.modules import QValueModule
from torchrl.objectives.value.functional import td_lambda_return_estimate


def make_episode(length):
    steps = torch.arange(1.0, length + 1).unsqueeze(-1)
    return TensorDict({"q": torch.cat([steps, 2.5 - steps], -1), "r": steps}, [length])


padded = pad_sequence([make_episode(3), make_episode(2)], True, -1.0)
print(tuple(padded["r"].shape), padded["r"].flatten().tolist())

greedy = QValueModule("categorical", "q", ["choice", "q", "best"])
episode = greedy(make_episode(3))
print(episode["choice"].flatten().tolist(), episode["best"].flatten().tolist())

value = episode["best"]
done = torch.tensor([[False], [False], [True]])
returns = td_lambda_return_estimate(0.9, 0.5, value.roll(-1, 0), episode["r"], done, True)
print([round(x, 3) for x in returns.flatten().tolist()])
