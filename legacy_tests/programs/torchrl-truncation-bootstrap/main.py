"""Value targets for episodes that a step limit cuts short."""
import torch
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import ValueOperator
from torchrl.objectives.value import GAE


def make_critic():
    net = torch.nn.Linear(4, 1)
    torch.nn.init.zeros_(net.weight)
    torch.nn.init.constant_(net.bias, 5.0)
    return ValueOperator(net, in_keys=["observation"])


def balance(td):
    side = (td["observation"][2] + td["observation"][3] > 0).long()
    return td.set("action", torch.nn.functional.one_hot(side, 2))


env = GymEnv("CartPole-v1", max_episode_steps=4)
env.set_seed(0)
data = env.rollout(20, balance)
print(data["next", "done"].flatten().tolist())

advantage = GAE(gamma=0.9, lmbda=0.8, value_network=make_critic())
with torch.no_grad():
    advantage(data)
print([round(x, 3) for x in data["value_target"].flatten().tolist()])
