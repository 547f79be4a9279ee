"""An agent saves and loads its attributes."""

import torch
from common import action_spec, batch, by_name, critic, mlp, numbers, show, wave
from torchrl.data import ListStorage, TensorDictReplayBuffer
from torchrl.modules import Actor, OrnsteinUhlenbeckProcessWrapper
from torchrl.objectives import DDPGLoss, SoftUpdate


class Agent:
    def __init__(self):
        self.actor, self.critic = Actor(mlp(3, 1), in_keys=["observation"], spec=action_spec()), critic()
        self.policy = self.noise = OrnsteinUhlenbeckProcessWrapper(self.actor, annealing_num_steps=10)
        self.weights = {"actor": list(self.actor.parameters()), "critic": list(self.critic.parameters())}
        self.loss = DDPGLoss(self.actor, self.critic, delay_actor=True, delay_value=True)
        self.loss.make_value_estimator(gamma=0.9)
        self.updater = SoftUpdate(self.loss, eps=0.5)
        named = list(self.loss.named_parameters())
        groups = [
            {"params": [each for name, each in named if "bias" not in name], "weight_decay": 0.1},
            {"params": [each for name, each in named if "bias" in name], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(groups, lr=0.05)
        self.memory = TensorDictReplayBuffer(storage=ListStorage(4), batch_size=2)

    def update(self, phase):
        data = batch(phase, wave(phase, 6, 1) * 0.9)
        self.memory.add(data[0].clone())
        losses = self.loss(data)
        self.optimizer.zero_grad()
        (losses["loss_actor"] + losses["loss_value"]).backward()
        self.optimizer.step()
        self.updater.step()
        self.noise.step(2)
        return losses

    def state_dict(self):
        return {
            "loss": self.loss.state_dict(),
            "policy": self.policy.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "memory": self.memory.state_dict(),
        }

    def load_state_dict(self, state):
        self.optimizer.load_state_dict(state["optimizer"])
        self.loss.load_state_dict(state["loss"])
        self.policy.load_state_dict(state["policy"])
        self.memory.load_state_dict(state["memory"])


def train(path, resumes):
    agent = Agent()
    if resumes:
        agent.load_state_dict(torch.load(path, map_location="cpu"))
        losses = agent.update(2)
        targets = by_name(agent.loss.target_value_network_params)
        show("DDPG", losses, **agent.weights, target=targets)
        print(f"  eps {agent.noise.eps.item():.2f}")
        print("  memory", len(agent.memory), len(agent.memory.sample()["observation"]))
        print("  items", numbers(agent.memory[index]["observation"] for index in range(3)))
    else:
        agent.update(0)
        agent.update(1)
        torch.save(agent.state_dict(), path)
