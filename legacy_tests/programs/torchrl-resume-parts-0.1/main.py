"""What else a training run saves: a trainer's file, buffers, a whole agent, and a collector's plain network."""

import os

import torch
from tensordict import TensorDict
from torch import nn
from torchrl.collectors import SyncDataCollector
from torchrl.data import LazyMemmapStorage, LazyTensorStorage, ReplayBuffer, TensorDictReplayBuffer
from torchrl.data.replay_buffers import SamplerWithoutReplacement
from torchrl.envs import CatFrames, Compose, ObservationNorm, SerialEnv, TransformedEnv
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import Actor, ValueOperator
from torchrl.objectives import DDPGLoss
from torchrl.trainers import CountFramesLog, ReplayBufferTrainer, Trainer

os.environ["CKPT_BACKEND"] = "torch"


def total(tensors):
    return [round(each.sum().item(), 4) for each in tensors]


class Policy(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(3, 1, bias=False)

    def forward(self, observation):
        return self.layer(observation).tanh()


class Critic(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(3, 1, bias=False)

    def forward(self, observation, action):
        return self.layer(observation) * action


class Agent(nn.Module):
    def __init__(self):
        super().__init__()
        self.critic, self.actor = ValueOperator(Critic(), in_keys=["observation", "action"]), Actor(Policy())
        self.loss = DDPGLoss(self.actor, self.critic, delay_actor=True, delay_value=True)
        self.loss.make_value_estimator(gamma=0.9)
        self.head = nn.Linear(3, 1)


def agent(is_saved):
    whole = Agent()
    optimizer = torch.optim.Adam(whole.parameters(), lr=0.1)
    if is_saved:
        saved = torch.load("agent.pt")
        print(whole.load_state_dict(saved["agent"], strict=False))
        optimizer.load_state_dict(saved["optimizer"])
    weights = [*whole.critic.parameters(), *whole.actor.parameters(), *whole.head.parameters()]
    sum((each - 0.2).pow(2).sum() for each in weights).backward()
    optimizer.step()
    if not is_saved:
        torch.save({"agent": whole.state_dict(), "optimizer": optimizer.state_dict()}, "agent.pt")
    return total(weights)


def trainer(is_saved):
    parts = Agent()
    collector = SyncDataCollector(GymEnv("Pendulum-v1"), parts.actor, frames_per_batch=4, total_frames=16)
    buffer = TensorDictReplayBuffer(storage=LazyTensorStorage(12), batch_size=2)
    made = Trainer(
        collector=collector,
        total_frames=8 if is_saved else 4,
        frame_skip=1,
        loss_module=parts.loss,
        optimizer=torch.optim.SGD(parts.loss.parameters(), lr=0.01),
        optim_steps_per_batch=1,
        progress_bar=False,
        save_trainer_file=None if is_saved else "trainer.pt",
    )
    ReplayBufferTrainer(buffer, flatten_tensordicts=False).register(made)
    CountFramesLog(1).register(made)
    if is_saved:
        made.load_from_file("trainer.pt")
    before = made.collected_frames, len(buffer)
    same = is_saved and torch.equal(next(parts.actor.parameters()), torch.load("actor.pt"))
    made.train()
    if not is_saved:
        torch.save(next(parts.actor.parameters()).detach(), "actor.pt")
    return before, same, made.collected_frames, len(buffer)


def buffers(is_saved):
    mapped = TensorDictReplayBuffer(storage=LazyMemmapStorage(4), sampler=SamplerWithoutReplacement(), batch_size=4)
    plain = ReplayBuffer(storage=LazyTensorStorage(4), batch_size=2)
    if is_saved:
        mapped.load_state_dict(torch.load("mapped.pt"))
        plain.load_state_dict(torch.load("plain.pt"))
    values = torch.rand(3, 1)
    mapped.extend(TensorDict({"next": TensorDict({"x": values}, [3])}, [3]))
    plain.extend(values)
    if not is_saved:
        torch.save(mapped.state_dict(), "mapped.pt")
        torch.save(plain.state_dict(), "plain.pt")
        return None
    return total([mapped.sample()["next", "x"].clone()[:], *plain[torch.arange(4)]])


def normalized():
    norm = ObservationNorm(torch.rand(3), torch.rand(3), in_keys=["observation"])
    return TransformedEnv(GymEnv("Pendulum-v1"), norm)


def collector(is_saved):
    policy, env = Policy(), SerialEnv(2, normalized)
    made = SyncDataCollector(env, policy, frames_per_batch=4, total_frames=16)
    if is_saved:
        made.load_state_dict(torch.load("collector.pt"))
    data = next(iter(made))
    if not is_saved:
        torch.save(made.state_dict(), "collector.pt")
    return total([*policy.parameters(), *(each["loc"] for each in env.state_dict().values())]), list(data.shape)


def frames(is_saved):
    norm = ObservationNorm(torch.rand(3), torch.rand(3), in_keys=["observation"])
    env = TransformedEnv(GymEnv("Pendulum-v1"), Compose(norm, CatFrames(2, dim=-1, in_keys=["observation"])))
    env.rollout(2)
    if is_saved:
        env.load_state_dict(torch.load("frames.pt"))
    else:
        torch.save(env.state_dict(), "frames.pt")
    return total([norm.loc]), list(env.rollout(2)["observation"].shape)


parts = [agent, trainer, buffers, collector, frames]
if not os.path.exists("agent.pt"):  # The files are part of the program: the old stack wrote them here.
    for part in parts:
        torch.manual_seed(0)
        part(is_saved=False)
for part in parts:
    torch.manual_seed(1)
    print(part.__name__, part(is_saved=True))
