"""A squashed Gaussian policy, evaluated greedily."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs.utils import set_exploration_mode
from torchrl.modules import NormalParamWrapper, ProbabilisticActor, TanhNormal


def make_actor(bound):
    net = torch.nn.Linear(2, 2)
    net.weight.data = torch.tensor([[1.0, 0.5], [0.2, -0.1]])
    net.bias.data.zero_()
    module = TensorDictModule(NormalParamWrapper(net), in_keys=["observation"], out_keys=["loc", "scale"])
    return ProbabilisticActor(
        module,
        in_keys=["loc", "scale"],
        distribution_class=TanhNormal,
        distribution_kwargs={"min": -bound, "max": bound},
        default_interaction_mode="random",
        return_log_prob=True,
    )


def rounded(tensor):
    return [round(x, 3) for x in tensor.flatten().tolist()]


actor = make_actor(bound=2.0)
td = TensorDict({"observation": torch.tensor([[1.0, 0.0], [1.0, 2.0], [-0.5, 0.0]])}, [3])
with torch.no_grad(), set_exploration_mode("mode"):
    actor(td)
print(rounded(td["action"]))
print(tuple(td["sample_log_prob"].shape), rounded(td.get("sample_log_prob")))

dist = TanhNormal(torch.tensor([1.0]), torch.tensor([0.5]), min=0.0, max=1.0)
print(rounded(dist.mode))
