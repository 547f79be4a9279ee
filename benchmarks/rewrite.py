"""Times rl-migrate, pyupgrade and ruff's typing rules in turn on fresh copies of the corpus releases.

pip install . pyupgrade ruff && python -m benchmarks.rewrite [--rounds N] [RELEASE...]
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from legacy_tests.corpus import store

TOOLS: dict[str, Callable[[Path], list[str]]] = {
    "rl-migrate": lambda copy: ["rl_migrate.cli", "--no-cache", "."],
    "pyupgrade": lambda copy: ["pyupgrade", "--py310-plus", *map(str, copy.rglob("*.py"))],
    "ruff": lambda copy: [
        *("ruff", "check", "--isolated", "--no-cache", "--fix", "--target-version", "py310"),
        *("--select", "UP006,UP007,UP035,UP045", "."),
    ],
}


class Cost(NamedTuple):
    cpu: float
    wall: float


def cost(tool: str, release: Path) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(release, Path(scratch, "project"))
        before, started = os.times(), time.perf_counter()
        result = subprocess.run([sys.executable, "-I", "-m", *TOOLS[tool](copy)], cwd=copy, capture_output=True)
        after, wall = os.times(), time.perf_counter() - started
    if result.returncode not in (0, 1) or b"No module named" in result.stderr:
        raise SystemExit(f"{tool} failed on {release.name}: {result.stderr.decode(errors='replace')}")
    return Cost(after.children_user + after.children_system - before.children_user - before.children_system, wall)


def row(name: str, costs: dict[str, Cost]) -> str:
    peer = costs["pyupgrade"]
    cells = (f"{each.cpu:.1f} s, {each.cpu / peer.cpu:.2f} / {each.wall / peer.wall:.2f}" for each in costs.values())
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the best round of each tool counts")
    parser.add_argument("releases", nargs="*", default=list(store.LISTED["releases"]))
    arguments = parser.parse_args()
    print("CPU time, and CPU time / wall time as multiples of pyupgrade's\n")
    print(f"| Release | {' | '.join(TOOLS)} |\n|{'---|' * (len(TOOLS) + 1)}")
    totals = dict.fromkeys(TOOLS, Cost(0, 0))
    for name in arguments.releases:
        rounds = [{tool: cost(tool, store.release(name)) for tool in TOOLS} for _ in range(arguments.rounds)]
        best = {tool: min(each[tool] for each in rounds) for tool in TOOLS}
        totals = {
            tool: Cost(total.cpu + best[tool].cpu, total.wall + best[tool].wall) for tool, total in totals.items()
        }
        print(row(name, best), flush=True)
    print(row("All", totals))


if __name__ == "__main__":
    main()
