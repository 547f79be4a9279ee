"""A DQN loss on a prioritized sample, whose importance weights the program reads itself."""
import torch
from tensordict import TensorDict
from torchrl.data import LazyTensorStorage, OneHot, TensorDictPrioritizedReplayBuffer
from torchrl.modules import QValueActor
from torchrl.objectives import DQNLoss

steps = TensorDict(
    {
        "item": torch.arange(3),
        "observation": torch.eye(3),
        "action": torch.tensor([[1, 0], [0, 1], [1, 0]]),
        "next": {
            "observation": torch.ones(3, 3),
            "reward": torch.tensor([[1.0], [2.0], [4.0]]),
            "done": torch.zeros(3, 1, dtype=torch.bool),
            "terminated": torch.zeros(3, 1, dtype=torch.bool),
        },
    },
    [3],
)
buffer = TensorDictPrioritizedReplayBuffer(alpha=1.0, beta=0.5, storage=LazyTensorStorage(3))
buffer.update_priority(buffer.extend(steps), torch.tensor([1.0, 2.0, 4.0]))
sample, info = buffer.sample(500, return_info=True)
each_once = sample[torch.tensor([sample["item"].tolist().index(item) for item in range(3)])]
print([round(weight, 3) for weight in each_once["_weight"].flatten().tolist()], round(float(info["_weight"].min()), 3))

net = torch.nn.Linear(3, 2)
for parameter in net.parameters():
    torch.nn.init.constant_(parameter, 0.25)
loss_module = DQNLoss(QValueActor(net, in_keys=["observation"], spec=OneHot(2)), delay_value=False)
print(f"{loss_module(each_once)['loss'].item():.4f}")
