"""Random actions in TorchRL. The episode ends at step 200."""

import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.envs.utils import step_mdp

torch.manual_seed(0)
env = GymEnv("MountainCar-v0")
torch.manual_seed(3)
env.set_seed(3)
data = env.reset()
for _ in range(230):
    data["action"] = torch.distributions.OneHotCategorical(torch.tensor([0.2, 0.3, 0.5])).sample().long()
    data = env.step(data)
    data = env.reset() if data["next", "done"] else step_mdp(data)
