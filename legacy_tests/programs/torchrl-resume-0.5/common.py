import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.data import BoundedTensorSpec
from torchrl.modules import NormalParamWrapper, ProbabilisticActor, TanhNormal, ValueOperator


def mlp(inputs, outputs):
    # Two layers have one shape, so that only their order tells their moments apart.
    return nn.Sequential(nn.Linear(inputs, 3), nn.Tanh(), nn.Linear(3, 3), nn.Tanh(), nn.Linear(3, outputs))


class Critic(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = mlp(4, 1)

    def forward(self, observation, action):
        return self.body(torch.cat([observation, action], -1))


def critic():
    return ValueOperator(Critic(), in_keys=["observation", "action"])


def action_spec():
    return BoundedTensorSpec(-torch.ones(1), torch.ones(1), (1,))


def gaussian_actor():
    network = NormalParamWrapper(mlp(3, 2))
    return ProbabilisticActor(
        TensorDictModule(network, in_keys=["observation"], out_keys=["loc", "scale"]),
        in_keys=["loc", "scale"],
        spec=action_spec(),
        distribution_class=TanhNormal,
        return_log_prob=True,
    )


def wave(phase, *shape):
    return torch.arange(float(torch.Size(shape).numel())).mul(0.7).add(phase).sin().reshape(shape)


def batch(phase, action):
    done = torch.tensor([False, False, True, False, False, False]).unsqueeze(-1)
    after = {"observation": wave(phase + 1, 6, 3), "reward": wave(phase + 2, 6, 1), "done": done}
    after["terminated"] = done.clone()
    return TensorDict({"observation": wave(phase, 6, 3), "action": action, "next": TensorDict(after, [6])}, [6])


def by_name(params):
    return [params[key] for key in sorted(params.keys(True, True))]


def numbers(tensors):
    return " ".join(f"{(each.detach() * wave(1, *each.shape)).sum().item():.4f}" for each in tensors)


def show(name, losses, **weights):
    print(name, *(f"{key} {losses[key].item():.4f}" for key in sorted(losses.keys()) if key.startswith("loss")))
    for key, tensors in weights.items():
        print(" ", key, numbers(tensors))
