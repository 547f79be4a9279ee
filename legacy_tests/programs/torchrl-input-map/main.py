"""A module whose arguments are named by a dict."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule


def advantage(*, target, value):
    return target - value


module = TensorDictModule(advantage, in_keys={"return": "target", "estimate": "value"}, out_keys=["advantage"])
data = TensorDict({"return": torch.tensor([3.0, 5.0]), "estimate": torch.tensor([1.0, 7.0])}, [2])
print(module(data)["advantage"].tolist())
