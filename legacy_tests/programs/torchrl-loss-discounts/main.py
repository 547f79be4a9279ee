"""Losses that are built in passing, on episodes that a time limit cuts short."""
import torch
from tensordict.nn import TensorDictModule
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import Actor, OneHotCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import A2CLoss, DDPGLoss, PPOLoss, ValueEstimators


def linear(inputs, outputs, value):
    layer = torch.nn.Linear(inputs, outputs)
    for parameter in layer.parameters():
        torch.nn.init.constant_(parameter, value)
    return layer


class QNet(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.head = linear(4, 1, 2.0)

    def forward(self, observation, action):
        return self.head(torch.cat([observation, action], -1))


def make_ddpg(gamma):
    qvalue = ValueOperator(QNet(), in_keys=["observation", "action"])
    return DDPGLoss(Actor(linear(3, 1, 0.2)), qvalue, gamma=gamma)


def make_actor():
    logits = TensorDictModule(linear(4, 2, 0.1), ["observation"], ["logits"])
    return ProbabilisticActor(logits, in_keys=["logits"], distribution_class=OneHotCategorical, return_log_prob=True)


def episode(env, policy):
    env.set_seed(0)
    with torch.no_grad():
        return env.rollout(10, policy)


def show(losses, key):
    print(key, f"{losses[key].item():.3f}")


swings = episode(GymEnv("Pendulum-v1", max_episode_steps=3), lambda td: td.set("action", torch.ones(1)))
show(make_ddpg(0.5)(swings), "loss_value")

pushes = episode(GymEnv("CartPole-v1", max_episode_steps=3), lambda td: td.set("action", torch.tensor([0, 1])))
actor = make_actor()
critic = ValueOperator(linear(4, 1, 3.0), in_keys=["observation"])
show(A2CLoss(actor, critic, gamma=0.6)(pushes.clone()), "loss_critic")

actor = make_actor()
critic = ValueOperator(linear(4, 1, 3.0), in_keys=["observation"])
ppo = PPOLoss(actor, critic, gamma=0.7)
ppo.make_value_estimator(ValueEstimators.GAE, lmbda=0.5)
pushes["sample_log_prob"] = torch.full((3,), -0.7)
show(ppo(pushes), "loss_critic")
