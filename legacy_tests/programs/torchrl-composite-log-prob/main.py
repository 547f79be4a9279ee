"""The joint log-probability of a move and a throttle."""
import torch
from tensordict import TensorDict
from tensordict.nn import CompositeDistribution
from torch import distributions as d


def make_distribution():
    params = TensorDict(
        {
            "move": {"logits": torch.tensor([[0.0, 1.0, 2.0], [1.0, 0.0, 0.0]])},
            "throttle": {"loc": torch.tensor([0.0, 0.5]), "scale": torch.tensor([1.0, 2.0])},
        },
        [2],
    )
    return CompositeDistribution(params, distribution_map={"move": d.Categorical, "throttle": d.Normal})


taken = TensorDict({"move": torch.tensor([2, 1]), "throttle": torch.tensor([0.3, -1.0])}, [2])
scored = make_distribution().log_prob(taken)
print([round(x, 3) for x in scored["sample_log_prob"].tolist()])
print([round(x, 3) for x in scored["move_log_prob"].tolist()])
