"""Lightning-like module that keeps its parts in a ModuleDict and a namespace."""
from types import SimpleNamespace
import torch
from torch import nn
from tensordict.nn import TensorDictModule
from torchrl.envs import GymEnv
from torchrl.envs.utils import ExplorationType, set_exploration_type
from torchrl.modules import OneHotCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

def linear(rows):
    layer = nn.Linear(4, len(rows), bias=False); layer.weight.data = torch.tensor(rows)
    return layer

class Agent(nn.Module):
    def __init__(self, spec, **hp):
        super().__init__()
        actor = ProbabilisticActor(TensorDictModule(linear([[0., 0., -2., -1.], [0., 0., 2., 1.]]), ["observation"], ["logits"]),
            in_keys=["logits"], spec=spec, distribution_class=OneHotCategorical, return_log_prob=True)
        critic = ValueOperator(linear([[.5, .1, -1., .2]]), in_keys=["observation"])
        self.parts = nn.ModuleDict({"actor": actor, "gae": GAE(gamma=.9, lmbda=.8, value_network=critic),
                                    "loss": ClipPPOLoss(actor, critic, **hp)})
    def anneal(self):
        self.parts["loss"].entropy_coef.mul_(0.5)
    def forward(self, batch):
        self.parts["gae"](batch)
        return self.parts["loss"](batch)

run = SimpleNamespace(env=GymEnv("CartPole-v1"))
run.agent = Agent(run.env.action_spec, entropy_coef=0.02, critic_coef=0.5)
run.env.set_seed(0)
with set_exploration_type(ExplorationType.MODE), torch.no_grad():
    run.batch = run.env.rollout(8, run.agent.parts["actor"])
print(round(run.batch["sample_log_prob"].mean().item(), 3))
for _ in range(2):
    out = run.agent(run.batch)
    print({k: round(out[k].item(), 4) for k in ("loss_critic", "loss_entropy")})
    run.agent.anneal()
