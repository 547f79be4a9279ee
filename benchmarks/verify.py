"""What a run under `verify` costs beside a plain one, and the peak memory at N steps and at ten times as many.

    python -m benchmarks.verify [--old-python EXE] [--rounds N] [PROGRAM...]

Each program is migrated, run plainly on both sides, and verified. It notes its own CPU time and memory as it ends, so
the figures are of the two sides themselves. A time is the least over the rounds. EXE needs gym 0.21 and torch; without
it the old side runs under the shims. The TorchRL program runs on this Python on both sides. Needs Linux.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

GYM = "gym==0.21.0\ntorch==1.13.1\n"


class Program(NamedTuple):
    steps: int
    setup: str
    loop: str
    requirements: str = GYM


PROGRAMS = {
    "random": Program(
        3000,
        'import gym\nenv = gym.make("CartPole-v1")\nenv.seed(0)\nenv.reset()',
        """
for _ in range(STEPS):
    state, reward, done, info = env.step(env.action_space.sample())
    if done:
        env.reset()
""",
    ),
    "table": Program(
        3000,
        'import gym\nimport numpy as np\nenv = gym.make("FrozenLake-v1")\nenv.seed(0)\nq = np.zeros((16, 4))',
        """
state = env.reset()
for _ in range(STEPS):
    action = np.random.randint(4) if np.random.rand() < 0.5 else int(q[state].argmax())
    following, reward, done, info = env.step(action)
    q[state, action] += 0.1 * (reward + 0.95 * q[following].max() - q[state, action])
    state = env.reset() if done else following
""",
    ),
    "dqn": Program(
        400,
        """
import collections, random
import gym
import numpy as np
import torch
from torch import nn
env = gym.make("CartPole-v1")
env.seed(0)
q = nn.Sequential(nn.Linear(4, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 2))
optimizer, memory = torch.optim.Adam(q.parameters(), 1e-3), collections.deque(maxlen=400)
""",
        """
state = env.reset()
for _ in range(STEPS):
    action = random.randrange(2) if random.random() < 0.1 else q(torch.tensor(state)).argmax().item()
    following, reward, done, info = env.step(action)
    memory.append((state, action, reward, following, done))
    state = env.reset() if done else following
    if len(memory) >= 64:
        S, A, R, S2, D = (torch.tensor(np.array(column)) for column in zip(*random.sample(memory, 64)))
        target = R.float() + 0.99 * (1 - D.float()) * q(S2).max(1)[0].detach()
        loss = nn.functional.smooth_l1_loss(q(S).gather(1, A[:, None])[:, 0], target)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
""",
    ),
    "reinforce": Program(
        1000,
        """
import gym
import torch
from torch import nn
env = gym.make("CartPole-v1")
env.seed(0)
policy = nn.Sequential(nn.Linear(4, 128), nn.ReLU(), nn.Linear(128, 2))
optimizer, logs = torch.optim.Adam(policy.parameters(), 1e-3), []
""",
        """
state = env.reset()
for _ in range(STEPS):
    distribution = torch.distributions.Categorical(logits=policy(torch.tensor(state)))
    action = distribution.sample()
    logs.append(distribution.log_prob(action))
    state, reward, done, info = env.step(action.item())
    if done:
        optimizer.zero_grad()
        (-torch.stack(logs) * torch.linspace(1, -1, len(logs))).sum().backward()
        optimizer.step()
        state, logs = env.reset(), []
""",
    ),
    "torchrl": Program(
        400,
        """
import torch
from torchrl.envs import GymEnv
from torchrl.modules import QValueActor
from torchrl.objectives import DQNLoss
env = GymEnv("CartPole-v1")
env.set_seed(0)
actor = QValueActor(torch.nn.Linear(4, 2), spec=env.action_spec)
loss = DQNLoss(actor, action_space=env.action_spec, delay_value=False)
optimizer = torch.optim.Adam(loss.parameters(), 1e-3)
""",
        """
for _ in range(STEPS // 20):
    with torch.no_grad():
        batch = env.rollout(20, actor, break_when_any_done=False)
    optimizer.zero_grad()
    loss(batch)["loss"].backward()
    optimizer.step()
""",
        "",
    ),
}
START = "\nimport json, os, sys, time\nSTEPS, START = int(sys.argv[1]), time.process_time()\n"
# `ru_maxrss` would include the memory of the process that started this one.
NOTE_FIGURES = """
def note_figures(start):
    now = time.process_time()
    peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM")) / 1024
    files = (os.path.join(folder, name) for folder, _, names in os.walk(os.environ["TMPDIR"]) for name in names)
    disk = sum(os.lstat(file).st_size for file in files) / 2**20
    with open(os.environ["FIGURES"], "a") as stream:
        stream.write(json.dumps([now, now - start, peak, disk]) + "\\n")
"""
RL_MIGRATE = f"""\
import json, os, sys, time
from rl_migrate.cli.main import main
{NOTE_FIGURES}
status = main(sys.argv[1:])
note_figures(0)
sys.exit(status)
"""


class Figures(NamedTuple):
    seconds: float
    loop_seconds: float
    memory: float
    disk: float


def measured(command, tree):
    """The figures of each process that notes them, in the order in which they end."""
    with tempfile.TemporaryDirectory() as folder:
        variables = {"TMPDIR": folder, "FIGURES": f"{folder}/figures", "OMP_NUM_THREADS": "1"}
        done = subprocess.run(command, cwd=tree, env={**os.environ, **variables}, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"a run in {tree.name} failed:\n{done.stdout}{done.stderr}")
        return [Figures(*json.loads(line)) for line in Path(variables["FIGURES"]).read_text().splitlines()]


def prepare(program, folder):
    old, new = folder / "old", folder / "new"
    old.mkdir()
    (old / "requirements.txt").write_text(program.requirements)
    (old / "main.py").write_text(program.setup + START + program.loop + NOTE_FIGURES + "note_figures(START)\n")
    shutil.copytree(old, new)
    if program.requirements:
        subprocess.run([sys.executable, "-m", "rl_migrate.cli", str(new)], check=True, capture_output=True)
    else:
        (new / "main.py").write_text((old / "main.py").read_text().replace("import torch", "import math, torch"))
    return old, new


def benchmark(name, old_python, rounds):
    program = PROGRAMS[name]
    old_python = old_python if program.requirements else sys.executable
    old_command = [old_python] if old_python else [sys.executable, "-m", "rl_migrate.cli", "run"]
    short, long = (["main.py", str(program.steps * factor)] for factor in (1, 10))
    with tempfile.TemporaryDirectory() as folder:
        old, new = prepare(program, Path(folder))
        verify = [sys.executable, "-c", RL_MIGRATE, "verify", "--old", str(old), "--steps", str(10**9)]
        verify += [*(["--old-python", old_python] if old_python else []), "--"]
        at_short, plain, at_long = measured([*verify, *short], new), [], []
        for _ in range(rounds):
            plain.append(measured([*old_command, *long], old) + measured([sys.executable, *long], new))
            at_long.append(measured([*verify, *long], new))
    print(f"{name}: {program.steps:,} and {program.steps * 10:,} steps, {at_long[0][0].disk:.0f} MB of records")
    for index, side in enumerate(("old side", "new side")):
        before, after = (
            Figures(*map(min, zip(*(run[index] for run in runs), strict=True))) for runs in (plain, at_long)
        )
        print(
            f"  {side}: {after.seconds / before.seconds:.2f} times a plain run of {before.seconds:.2f} s, "
            f"its loop {after.loop_seconds / before.loop_seconds:.2f} times {before.loop_seconds:.2f} s; "
            f"{at_short[index].memory:.0f} MB, then {after.memory:.0f} MB, plain {before.memory:.0f} MB"
        )
    own = at_long[0][2]
    print(f"  rl-migrate: {own.seconds:.2f} s; {at_short[2].memory:.0f} MB, then {own.memory:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=", ".join(PROGRAMS))
    parser.add_argument("--old-python", metavar="EXE")
    parser.add_argument("--rounds", type=int, default=3, metavar="N")
    parsed = parser.parse_args()
    if set(parsed.programs) - PROGRAMS.keys() or parsed.rounds < 1:
        parser.error(f"give 1 or more rounds, and programs among {', '.join(PROGRAMS)}")
    print(f"Python {platform.python_version()}, {platform.machine()}")
    for name in parsed.programs or PROGRAMS:
        benchmark(name, parsed.old_python and str(Path(parsed.old_python).absolute()), parsed.rounds)


if __name__ == "__main__":
    main()
