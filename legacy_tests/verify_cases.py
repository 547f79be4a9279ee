"""Programs on which a comparison easily gives a false verdict, each with the right one."""

import re
import subprocess
import sys
from dataclasses import dataclass

GYM = "gym==0.21.0\n"
TORCHRL = "torchrl==0.5.0\ntensordict==0.5.0\ntorch==2.4.1\ngymnasium==0.29.1\nnumpy==1.26.4\n"


@dataclass(frozen=True)
class Case:
    requirements: str
    source: str
    status: int
    output: str
    """A regular expression for its start."""
    mistake: tuple[str, str] | None = None
    """What to replace after the rewrite, and with what."""
    flags: tuple[str, ...] = ()


FRAMES = """\
import gym
import numpy as np

class Grid(gym.Env):
    observation_space = gym.spaces.Box(0, 1, (84, 84), np.float32)
    action_space = gym.spaces.Discrete(2)

    def frame(self):
        frame = np.zeros((84, 84), np.float32)
        frame[40, 10 + self.t] = 1.0
        return frame

    def reset(self):
        self.t = 0
        return self.frame()

    def step(self, action):
        self.t += 1
        return self.frame(), 0.0, self.t == 8, {"lives": 3}

env = Grid()
env.reset()
done = False
while not done:
    state, reward, done, info = env.step(0)
"""
WARM_UP = """\
import random
import gym
import numpy as np
import torch
import torch.nn.functional as F

random.seed(0), np.random.seed(0), torch.manual_seed(0)
env = gym.make("CartPole-v1")
env.seed(0)
q = torch.nn.Linear(4, 2)
optimizer = torch.optim.SGD(q.parameters(), 0.01)
memory = []
state = env.reset()
for t in range(1500):
    action = random.randrange(2)
    following, reward, done, info = env.step(action)
    memory.append((state, action, reward, following, done))
    state = env.reset() if done else following
    if t >= 1000:
        S, A, R, S2, D = (torch.tensor(np.array(column)) for column in zip(*random.sample(memory, 8)))
        target = R.float() + 0.99 * (1 - D.float()) * q(S2).max(1)[0].detach()
        loss = F.mse_loss(q(S).gather(1, A[:, None])[:, 0], target)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
print(round(float(q.weight.sum()), 4))
"""
SEEDED = """\
import gym

env = gym.make("CartPole-v1")
env.seed(0)
env.reset()
for _ in range(50):
    if env.step(0)[2]:
        env.reset()
"""
WINDOW = """\
import gym

env = gym.make("Acrobot-v1")
env.reset()
for _ in range(5):
    env.render()
    env.step(0)
env.close()
"""
FROZEN_TARGETS = """\
import torch
from torchrl.modules import QValueActor
from torchrl.objectives import DQNLoss

torch.manual_seed(0)
actor = QValueActor(torch.nn.Linear(2, 2), action_space="one_hot")
optimizer = torch.optim.SGD(DQNLoss(actor, action_space="one_hot", delay_value=True).parameters(), lr=0.1)
sum(weight.sum() for weight in actor.parameters()).backward()
optimizer.step()
"""
LIBRARY_TEXT = """\
from torchrl._utils import logger
from torchrl.envs import GymEnv

env = GymEnv("CartPole-v1")
env.set_seed(0)
steps = env.rollout(3)
logger.info("finished")
print(steps, env.observation_spec)
"""
_UNDEFINED = "0.99 * (1 - D.float())", "no_such_name"

CASES = {
    "two pixels of a large frame": Case(GYM, FRAMES, 1, r"different: .*observation\[40, 10\]", ("10 + self.t", "22")),
    "a crash behind a warm-up": Case(GYM, WARM_UP, 1, "crashed: the new side(?s:.*)NameError", _UNDEFINED),
    "stopped within a warm-up": Case(GYM, WARM_UP, 2, "not proved: .* never stepped", _UNDEFINED, ("--steps", "1000")),
    "the random stream of gym 0.21": Case(GYM, SEEDED, 0, "(identical|equal): .*50 env steps(?!(?s:.*)Your seeds)"),
    "a window": Case(GYM, WINDOW, 0, "(identical|equal): .*5 env steps"),
    "frozen target weights": Case(TORCHRL, FROZEN_TARGETS, 0, "identical: .*1 optimizer step"),
    "the text of a library": Case(TORCHRL, LIBRARY_TEXT, 0, "equal: .* 3 env steps(?s:.*)note: The libraries' own"),
}


def assert_verdict(case, folder, *old_side):
    """As a user would: a rewrite in place, and `verify` with no --old."""
    (folder / "requirements.txt").write_text(case.requirements)
    (script := folder / "main.py").write_text(case.source)
    rewrite = _rl_migrate(folder, ".")
    assert rewrite.returncode in (0, 1), rewrite.stderr
    if case.mistake:
        assert case.mistake[0] in script.read_text()
        script.write_text(script.read_text().replace(*case.mistake))
    result = _rl_migrate(folder, "verify", *old_side, *case.flags, "--", "main.py")
    assert re.match(case.output, result.stdout), result.stdout + result.stderr
    assert result.returncode == case.status


def _rl_migrate(folder, *words):
    command = [sys.executable, "-m", "rl_migrate.cli", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
