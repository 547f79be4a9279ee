"""A target network as a second set of parameters."""
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule, make_functional

net = torch.nn.Linear(2, 1)
torch.nn.init.constant_(net.weight, 1.0)
torch.nn.init.constant_(net.bias, 0.5)
critic = TensorDictModule(net, in_keys=["observation"], out_keys=["value"])

params = make_functional(critic)
target_params = params.apply(lambda p: p.detach() / 2)

td = TensorDict({"observation": torch.tensor([[1.0, 2.0], [0.0, -1.0]])}, [2])
online = critic(td.clone(), params=params)["value"]
target = critic(td.clone(), params=target_params)["value"]
print(online.flatten().tolist(), target.flatten().tolist(), target.requires_grad)

(online - target).pow(2).mean().backward()
print(params["module", "weight"].grad.tolist())
