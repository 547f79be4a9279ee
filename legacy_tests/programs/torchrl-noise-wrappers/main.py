"""Exploration noise for a deterministic actor, annealed away before the evaluation."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.data import BoundedTensorSpec
from torchrl.envs import ExplorationType, set_exploration_type
from torchrl.modules import AdditiveGaussianWrapper, OrnsteinUhlenbeckProcessWrapper, ProbabilisticActor, TanhDelta

SPEC = BoundedTensorSpec(-2.0, 2.0, (1,))


def make_actor():
    net = torch.nn.Linear(2, 1, bias=False)
    net.weight.data = torch.tensor([[0.5, -0.25]])
    return ProbabilisticActor(
        TensorDictModule(net, ["observation"], ["param"]),
        in_keys=["param"],
        spec=SPEC,
        distribution_class=TanhDelta,
        distribution_kwargs={"min": SPEC.space.low, "max": SPEC.space.high},
    )


def act(policy):
    td = TensorDict({"observation": torch.tensor([[1.0, 0.0], [4.0, 1.0]]), "is_init": torch.ones(2, 1, dtype=torch.bool)}, [2])
    with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
        return [round(x, 3) for x in policy(td)["action"].flatten().tolist()]


# No spread, so the noise is a known drift.
gaussian = AdditiveGaussianWrapper(make_actor(), sigma_init=1.0, sigma_end=0.0, annealing_num_steps=4, mean=0.5, std=0.0)
for _ in range(3):
    print(f"{gaussian.sigma.item():.2f}", act(gaussian))
    gaussian.step(2)

drifting = OrnsteinUhlenbeckProcessWrapper(make_actor(), annealing_num_steps=10, mu=10.0, theta=1.0, sigma=0.0)
drifting.step(5)
print(f"{drifting.eps.item():.2f}", act(drifting))
