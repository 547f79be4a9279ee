"""What the shims cost a modern TorchRL rollout in the same process, and what `install()` costs.

    python benchmarks/shims.py

Each round times the rollout without the shims and with them, in CPU time; the ratio is the median over the rounds.
The old code imports and uses TorchRL first, so that every patch which its release needs is in place. Exits with 1 if a
rollout costs more than 1.05 times as much.
"""

import gc
import platform
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import torch
import torchrl
from torchrl.envs import GymEnv, StepCounter, TransformedEnv
from torchrl.modules import QValueActor

from rl_migrate import shims

LIMIT = 1.05
ROUNDS, REPEATS, STEPS = 60, 10, 20
OLD_CODE = """\
from rl_migrate import shims
shims.install(torchrl={release!r})
from torchrl.envs import Transform, TransformedEnv
from torchrl.envs.libs.gym import GymEnv
from torchrl.modules import QValueActor
"""
INSTALLING = """\
import gc, time
{imports}
gc.collect()
start = time.process_time()
from rl_migrate import shims
shims.install(torchrl="0.1.1")
print(time.process_time() - start)
"""


def seconds(env, policy):
    def once():
        env.set_seed(0)
        start = time.process_time()
        env.rollout(STEPS, policy, break_when_any_done=False)
        return time.process_time() - start

    with torch.no_grad():
        return min(once() for _ in range(REPEATS))


def measure(release, env, policy):
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "old.py")
        script.write_text(OLD_CODE.format(release=release))
        for _ in range(ROUNDS):
            # Whatever is timed right after an install runs up to 2% slower, so each side comes after one.
            runpy.run_path(str(script))
            shims.uninstall()
            without = seconds(env, policy)
            runpy.run_path(str(script))
            rounds.append((without, seconds(env, policy)))
            shims.uninstall()
    return min(without for without, _ in rounds), statistics.median(shimmed / without for without, shimmed in rounds)


def main():
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    env = TransformedEnv(GymEnv("CartPole-v1"), StepCounter())
    policy = QValueActor(torch.nn.Linear(4, 2), in_keys=["observation"], spec=env.action_spec)
    print(f"Python {platform.python_version()}, torchrl {torchrl.__version__}, {platform.machine()}")
    gc.freeze()  # A full collection would take longer than a round, and fall on one side of it.
    ratios = []
    for release in ("0.15", "0.5", "0.1.1", "0.0.2a0"):
        plain, ratio = measure(release, env, policy)
        ratios.append(ratio)
        print(f"beside code for torchrl {release}: {ratio:.3f} times {plain / STEPS * 1e6:.0f} us a step")
    for when, imports in (("first", ""), ("after TorchRL", "import torchrl.envs, torchrl.objectives")):
        printed = subprocess.check_output([sys.executable, "-c", INSTALLING.format(imports=imports)])
        print(f"import and install(), {when}: {float(printed) * 1e3:.0f} ms")
    return int(max(ratios) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
