"""A controller whose output is projected into the actuator's range."""
import torch
from tensordict import TensorDict
from torchrl.data import NdBoundedTensorSpec
from torchrl.envs.utils import exploration_mode, set_exploration_mode
from torchrl.modules import MLP, TensorDictModule, TensorDictSequential


class Dither(torch.nn.Module):
    def forward(self, command):
        if exploration_mode() == "random":
            return command + 0.25
        return command


net = MLP(2, 2, 1, 3, torch.nn.ReLU, None, None, None, False)
for parameter in net.parameters():
    torch.nn.init.constant_(parameter, 0.25)
print(sum(p.numel() for p in net.parameters()))

policy = TensorDictSequential(
    TensorDictModule(net, in_keys=["observation"], out_keys=["command"]),
    TensorDictModule(Dither(), ["command"], ["action"], spec=NdBoundedTensorSpec(-1.0, 1.0, (2,)), safe=True),
)
td = TensorDict({"observation": torch.tensor([[0.0, 1.0], [5.0, 5.0]])}, [2])
with torch.no_grad():
    with set_exploration_mode("random"):
        print(policy(td.clone())["action"].tolist())
    with set_exploration_mode("mean"):
        print(policy(td.clone())["action"].tolist())
