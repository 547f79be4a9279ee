"""What losses return and write beside their terms, which layers a critic trains, and when it may step."""

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictSequential
from torch import nn
from torchrl.data import BoundedTensorSpec
from torchrl.modules import MLP, Actor, SafeSequential, ValueOperator
from torchrl.objectives import DDPGLoss, TD3Loss


def wave(*shape):
    return torch.sin(torch.arange(torch.Size(shape).numel()) * 1.7).reshape(shape)


torso = TensorDictModule(nn.Linear(3, 3), ["observation"], ["hidden"])
actor = TensorDictSequential(torso, Actor(nn.Linear(3, 1), in_keys=["hidden"]))
head = ValueOperator(MLP(in_features=4, out_features=1, num_cells=[2]), in_keys=["hidden", "action"])
critic = TensorDictSequential(torso, head)
for parameter in (*actor.parameters(), *critic.parameters()):
    parameter.data.copy_(wave(*parameter.shape).cos())

following = {"observation": -wave(4, 3), "reward": wave(4, 1), "done": torch.zeros(4, 1, dtype=torch.bool)}
batch = TensorDict({"observation": wave(4, 3), "action": wave(4, 1), "next": TensorDict(following, [4])}, [4])
loss = DDPGLoss(actor, critic)
output = loss(batch)
logged = {key: round(value.item(), 3) for key, value in output.items()}
print(logged["loss_value"], logged["pred_value"], logged["target_value"])
print(tuple(batch["td_error"].shape))

output["loss_value"].backward()
print(sum(each.grad is not None for each in loss.parameters()))

box = BoundedTensorSpec(-1, 1, (1,))
both = TensorDictModule(lambda observation: (observation[..., :1] / 2, observation), ["observation"], ["first"])
policy = SafeSequential(both, Actor(nn.Linear(1, 1), in_keys=["first"], spec=box))
twin = TD3Loss(policy, ValueOperator(MLP(in_features=4, out_features=1, num_cells=[2]), ["observation", "action"]))
optimizer = torch.optim.SGD(twin.qvalue_network_params.flatten_keys().values(), lr=0.1)
terms = twin(batch)
terms["loss_qvalue"].backward(retain_graph=True)
optimizer.step()
terms["loss_actor"].backward()
print([each.grad is not None for each in twin.actor_network_params.flatten_keys().values()])
