"""The objects whose state is recorded, as a program of the installed release builds them."""

import torch
from torch import nn
from torchrl import data, envs, modules, objectives
from torchrl.envs.libs.gym import GymEnv

from tests.compat.torchrl_stack import TensorDict, before, make

if before("0.0.3"):
    from torchrl.objectives import costs as objectives
if before("0.0.4"):
    from torchrl.modules import TensorDictModule
else:
    from tensordict.nn import TensorDictModule

CAPACITY = 6


def spec(*names):
    return next(getattr(data, name) for name in names if hasattr(data, name))


def action_spec():
    return spec("Bounded", "NdBoundedTensorSpec", "BoundedTensorSpec")(-torch.ones(2), torch.ones(2), torch.Size([2]))


def mlp(inputs, outputs):
    # The two hidden layers have one shape, so that only their order tells them apart.
    return nn.Sequential(nn.Linear(inputs, 3), nn.Tanh(), nn.Linear(3, 3), nn.Tanh(), nn.Linear(3, outputs))


class Critic(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("gain", torch.rand(1))
        self.body = mlp(5, 1)
        self.offset = nn.Parameter(torch.rand(1))

    def forward(self, observation, action):
        return self.body(torch.cat([observation, action], -1)) * self.gain + self.offset


def actor(key="observation"):
    if before("0.6"):
        network = modules.NormalParamWrapper(mlp(3, 4))
    else:
        network = nn.Sequential(mlp(3, 4), modules.NormalParamExtractor())
    keyword = "dist_param_keys" if before("0.0.3") else "dist_in_keys" if before("0.0.4") else "in_keys"
    return modules.ProbabilisticActor(
        TensorDictModule(network, in_keys=[key], out_keys=["loc", "scale"]),
        spec=action_spec(),
        distribution_class=modules.TanhNormal,
        return_log_prob=True,
        **{keyword: ["loc", "scale"]},
    )


def value(key="observation"):
    return modules.ValueOperator(mlp(3, 1), in_keys=[key])


def q_actor():
    one_hot = spec("OneHot", "OneHotDiscreteTensorSpec")(2)
    return modules.QValueActor(mlp(3, 2), in_keys=["observation"], spec=one_hot)


def explorer(wrapper, module, policy):
    if before("0.3") or not hasattr(modules, module):
        return getattr(modules, wrapper)(policy, annealing_num_steps=10)
    from tensordict.nn import TensorDictSequential

    return TensorDictSequential(policy, getattr(modules, module)(spec=policy.spec, annealing_num_steps=10))


def discounted(loss_class, *networks, **options):
    if before("0.1.1"):
        return loss_class(*networks, gamma=0.9, **options)
    loss = loss_class(*networks, **options)
    loss.make_value_estimator(gamma=0.9)
    return loss


def shared_ppo():
    trunk = TensorDictModule(mlp(3, 3), in_keys=["observation"], out_keys=["hidden"])
    both = modules.ActorValueOperator(trunk, actor("hidden"), value("hidden"))
    return discounted(objectives.ClipPPOLoss, both.get_policy_operator(), both.get_value_operator())


def q_critic():
    return modules.ValueOperator(Critic(), in_keys=["observation", "action"])


def sac():
    delays = {"delay_actor": False, "delay_qvalue": True, "delay_value": True}
    return discounted(objectives.SACLoss, actor(), q_critic(), value(), **delays)


def ddpg():
    policy = modules.Actor(mlp(3, 2), in_keys=["observation"])
    return discounted(objectives.DDPGLoss, policy, q_critic(), delay_actor=True, delay_value=True)


def observation_norm():
    return envs.ObservationNorm(torch.rand(3), torch.rand(3), ["observation"], standard_normal=True)


def deterministic():
    return modules.Actor(mlp(3, 2), in_keys=["observation"], spec=action_spec())


LOSSES = {
    "dqn": lambda: discounted(objectives.DQNLoss, q_actor(), delay_value=True),
    "sac": sac,
    "ppo": lambda: discounted(objectives.ClipPPOLoss, actor(), value()),
    "shared_ppo": shared_ppo,
    "ddpg": ddpg,
}
MODULES = {
    "actor": actor,
    "q_actor": q_actor,
    "greedy": lambda: explorer("EGreedyWrapper", "EGreedyModule", q_actor()),
    "gaussian": lambda: explorer("AdditiveGaussianWrapper", "AdditiveGaussianModule", actor()),
    "ou": lambda: explorer("OrnsteinUhlenbeckProcessWrapper", "OrnsteinUhlenbeckProcessModule", deterministic()),
    "observation_norm": observation_norm,
    "transforms": lambda: envs.Compose(envs.RewardScaling(torch.rand(()), torch.rand(()) + 1), observation_norm()),
}


def buffer(storage, prioritized=False, **options):
    from torchrl.data.replay_buffers import storages

    size = {"size": CAPACITY} if before("0.0.4") else {}
    stored = getattr(storages, storage)(
        *([] if storage == "ListStorage" and before("0.0.3") else [CAPACITY]), **options
    )
    if prioritized:
        return data.TensorDictPrioritizedReplayBuffer(alpha=0.5, beta=0.5, storage=stored, **size)
    return data.TensorDictReplayBuffer(storage=stored, **size)


def normalized_env():
    env = envs.TransformedEnv(GymEnv("Pendulum-v1"), envs.VecNorm())
    env.set_seed(0)
    return env


def outputs(network, **weights):
    """What a network makes of a fixed input, without what it draws at random."""
    inputs = {"observation": torch.linspace(-1, 1, 6).view(2, 3), "action": torch.linspace(1, -1, 4).view(2, 2)}
    result = network(make(inputs, [2]), **weights)
    keys = {"loc", "scale", "action_value", "state_value", "state_action_value"}.intersection(result.keys())
    return {key: result.get(key).detach().clone() for key in keys or ["action"]}


def loss_outputs(loss):
    """Of each network of a loss, under its own weights and its target's, and of each member of an ensemble."""
    found = {}
    for name in ("actor_network", "critic_network", "value_network", "qvalue_network"):
        own = name.removesuffix("_network") if before("0.3") and hasattr(loss, "critic") else name
        if getattr(loss, f"{own}_params", None) is None:
            continue
        for side in ("", "target_"):
            for member in (0, 1) if name == "qvalue_network" else (None,):
                results = _with_weights(loss, own, side, member)
                found |= {f"{side}{name}/{member}/{key}": each for key, each in results.items()}
    return found


def _with_weights(loss, name, side, member):
    network, params = getattr(loss, name), getattr(loss, f"{side}{name}_params")
    if isinstance(params, list | tuple | nn.ParameterList):
        lists = {"params": params, "buffers": getattr(loss, f"{side}{name}_buffers")}
        return outputs(network, **{k: [t if member is None else t[member] for t in v] for k, v in lists.items()})
    params = params if member is None else params[member]
    if before("0.3"):
        return outputs(network, params=params)
    with TensorDict(params.to_dict(), []).to_module(network):
        return outputs(network)


def without_noise(module):
    if hasattr(module, "td_module"):
        return module.td_module
    return module[0] if type(module).__name__ == "TensorDictSequential" else module


def has_segment_trees():
    """Prioritized buffers need TorchRL's C++ extension, which loads only on the torch that it was built for."""
    try:
        import torchrl._torchrl  # noqa: F401
    except ImportError:
        return False
    return True
