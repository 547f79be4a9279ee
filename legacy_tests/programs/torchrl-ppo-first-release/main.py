"""Advantages and PPO's losses for one CartPole trajectory."""
import torch
from models import make_actor, make_critic
from torchrl.envs.libs.gym import GymEnv
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

actor, critic = make_actor(), make_critic()
env = GymEnv("CartPole-v1")
env.set_seed(1)
with torch.no_grad():
    data = env.rollout(50, actor)

advantage = GAE(0.9, 0.8, critic, gradient_mode=False)
advantage(data)
print(len(data), [round(x, 3) for x in data["advantage"].flatten()[-3:].tolist()])

loss_module = ClipPPOLoss(actor, critic, entropy_bonus=False, gamma=0.9)
losses = loss_module(data)
print(f"{losses['loss_objective'].item():.3f} {losses['loss_critic'].item():.3f}")
