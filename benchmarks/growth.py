"""Shows how CPU time grows with the code, on shapes that are hard for the analysis.

python -m benchmarks.growth [--size N] [star_imports] [flat_script] [class_chain]
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.rewrite import run

FACTOR = 10
LIMIT = 15
PINS = "gym==0.21.0\ntorch==0.3.1\nnumpy==1.19.5\n"
Shape = Callable[[int], dict[str, str]]


def star_imports(size: int) -> dict[str, str]:
    """Modules that each star-import the five before them."""
    files = {}
    for number in range(size):
        stars = "".join(f"from m{each} import *\n" for each in range(max(number - 5, 0), number))
        files[f"m{number}.py"] = (
            f"import gym\n{stars or 'import numpy as np'}\n"
            f"def run{number}():\n"
            "    env = gym.make('CartPole-v1')\n"
            "    state = env.reset()\n"
            "    state, reward, done, _ = env.step(0)\n"
            "    return np.float(reward)\n"
            f"print(run{number}())\n"
        )
    return files


def flat_script(size: int) -> dict[str, str]:
    """One scope that rebinds a tensor and steps an optimizer again and again."""
    start = (
        "import torch\nnet = torch.nn.Linear(2, 2)\nopt = torch.optim.SGD(net.parameters(), 0.1)\nx = torch.ones(2)\n"
    )
    step = "x = net(x) / 2\nloss = x.sum()\nopt.zero_grad()\nloss.backward()\nopt.step()\nprint(loss.data[0])\n"
    return {"main.py": start + step * size}


def class_chain(size: int) -> dict[str, str]:
    """Envs that each derive from the one before, and override its methods."""
    code = (
        "import gym\n"
        "class Env0(gym.Env):\n"
        "    def reset(self):\n        return 0\n"
        "    def step(self, action):\n        return 0, 1.0, False, {}\n"
    )
    for number in range(1, size):
        code += (
            f"class Env{number}(Env{number - 1}):\n"
            "    def reset(self):\n"
            "        self.state = super().reset()\n"
            "        return self.state\n"
            "    def step(self, action):\n"
            "        state, reward, done, info = super().step(action)\n"
            "        return state, reward + 1, done, info\n"
        )
    return {"main.py": f"{code}env = Env{size - 1}()\nstate = env.reset()\nstate, reward, done, _ = env.step(0)\n"}


def cpu_time(shape: Shape, size: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in {"requirements.txt": PINS, **shape(size)}.items():
            Path(scratch, name).write_text(text)
        return run(Path(scratch), "rl_migrate.cli", "--check", "--no-cache", "--jobs", "1", ".").cpu


def main() -> None:
    shapes = {each.__name__: each for each in (star_imports, flat_script, class_chain)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100, help="modules, steps or classes in the smaller program")
    parser.add_argument("shapes", nargs="*", default=list(shapes), help=", ".join(shapes))
    arguments = parser.parse_args()
    print(f"CPU time of --check. The limit of the ratio is {LIMIT}.\n")
    print(f"| Shape | {arguments.size} | {arguments.size * FACTOR} | Ratio |\n|---|---|---|---|")
    for name in arguments.shapes:
        small, large = (cpu_time(shapes[name], arguments.size * each) for each in (1, FACTOR))
        print(f"| {name} | {small:.1f} s | {large:.1f} s | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
