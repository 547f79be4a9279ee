"""What losses return and write beside their terms, and which layers a critic trains."""

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, TensorDictSequential
from torch import nn
from torchrl.modules import MLP, Actor, ValueOperator
from torchrl.objectives import DDPGLoss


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
