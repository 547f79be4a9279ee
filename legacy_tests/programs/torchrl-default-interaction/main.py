"""A Beta policy for a valve, called outside any exploration context."""
import torch
from tensordict import TensorDict
from tensordict.nn import ProbabilisticTensorDictModule, TensorDictModule, TensorDictSequential


class Concentrations(torch.nn.Module):
    def forward(self, observation):
        return 2 + observation, 2 + 3 * observation


def make_policy():
    keys = ["concentration1", "concentration0"]
    return TensorDictSequential(
        TensorDictModule(Concentrations(), in_keys=["observation"], out_keys=keys),
        ProbabilisticTensorDictModule(in_keys=keys, out_keys=["action"], distribution_class=torch.distributions.Beta),
    )


td = TensorDict({"observation": torch.tensor([[0.0], [1.0], [4.0]])}, [3])
make_policy()(td)
print([round(x, 3) for x in td["action"].flatten().tolist()])
