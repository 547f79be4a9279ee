"""A loss of the program's own, which first selects the entries that it needs."""
import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.envs.utils import step_mdp
from torchrl.objectives import LossModule


class OneStepError(LossModule):
    def forward(self, tensordict):
        chosen = tensordict.select("reward", "done", "next", "observation", "action")
        now = chosen["observation"].sum(-1, keepdim=True)
        later = step_mdp(chosen)["observation"].sum(-1, keepdim=True)
        return chosen["reward"] + 0.5 * ~chosen["done"] * later - now


env = GymEnv("Pendulum-v1")
env.set_seed(1)
data = env.rollout(4, lambda td: td.set("action", torch.ones(1)))
print([round(x, 3) for x in OneStepError()(data).flatten().tolist()])
