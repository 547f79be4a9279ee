"""SAC started with a very small, and a very large, temperature."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.data import BoundedTensorSpec
from torchrl.modules import MLP, NormalParamWrapper, ProbabilisticActor, TanhNormal, ValueOperator
from torchrl.objectives import SACLoss


def make_loss(alpha):
    net = NormalParamWrapper(MLP(in_features=3, out_features=4, num_cells=[8]), scale_lb=0.01)
    actor = ProbabilisticActor(
        TensorDictModule(net, ["observation"], ["loc", "scale"]),
        in_keys=["loc", "scale"],
        spec=BoundedTensorSpec(minimum=-1.0, maximum=1.0, shape=(2,)),
        distribution_class=TanhNormal,
    )
    qvalue = ValueOperator(MLP(in_features=5, out_features=1, num_cells=[8]), in_keys=["observation", "action"])
    return SACLoss(actor, qvalue, alpha_init=alpha)


batch = TensorDict(
    {
        "observation": torch.ones(4, 3),
        "action": torch.zeros(4, 2),
        "next": {
            "observation": torch.zeros(4, 3),
            "reward": torch.ones(4, 1),
            "done": torch.zeros(4, 1, dtype=torch.bool),
        },
    },
    [4],
)
for alpha in (0.01, 1.0, 50.0):
    loss_module = make_loss(alpha)
    losses = loss_module(batch.clone())
    print(alpha, f"{losses['alpha'].item():.3f}", float(loss_module.target_entropy))
