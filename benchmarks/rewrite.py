"""Times rl-migrate beside pyupgrade and ruff's typing rules, on fresh copies of the corpus releases.

pip install . pyupgrade ruff && python -m benchmarks.rewrite [--rounds N] [cold] [cached] [scaled]
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from legacy_tests.corpus import store

RELEASES = list(store.LISTED["releases"])
TOOLS: dict[str, Callable[[Path], list[str]]] = {
    "rl-migrate": lambda tree: ["rl_migrate.cli", "--no-cache", *_projects(tree)],
    "rl-migrate --jobs 1": lambda tree: ["rl_migrate.cli", "--no-cache", "--jobs", "1", *_projects(tree)],
    "pyupgrade": lambda tree: ["pyupgrade", "--py310-plus", *map(str, tree.rglob("*.py"))],
    "ruff": lambda tree: [
        *("ruff", "check", "--isolated", "--no-cache", "--fix", "--target-version", "py310"),
        *("--select", "UP006,UP007,UP035,UP045", "."),
    ],
}
EDITED = ("gym-minigrid", "torchrl")
COPIES = 10


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    """Of the largest process."""
    output: bytes


def run(tree: Path, *arguments: str) -> Cost:
    variables = {**os.environ, "RL_MIGRATE_CACHE_DIR": str(tree.with_name("cache"))}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        command = [sys.executable, "-P" if sys.version_info >= (3, 11) else "-I", "-m", *arguments]
        process = subprocess.Popen(command, cwd=tree, env=variables, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        said = output.read()
    if process.returncode not in (0, 1) or b"No module named" in said:
        raise SystemExit(f"{arguments[0]} failed: {said.decode(errors='replace')}")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, said)


@contextmanager
def fresh(releases: Sequence[str], copies: int = 1) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(copies):
            for name in releases:
                shutil.copytree(store.release(name), Path(scratch, "tree", f"{number}-{name}"))
        yield Path(scratch, "tree")


def _projects(tree: Path) -> list[str]:
    return sorted(each.name for each in tree.iterdir())


def _cold(tool: str, releases: Sequence[str]) -> Cost:
    with fresh(releases) as tree:
        return run(tree, *TOOLS[tool](tree))


def cold(rounds: int) -> None:
    print("CPU time, then CPU time / wall time as multiples of pyupgrade's\n")
    print(f"| One call on | {' | '.join(TOOLS)} |\n|{'---|' * (len(TOOLS) + 1)}")
    for label, releases in {"all releases": RELEASES, **{name: [name] for name in RELEASES}}.items():
        tries = [{tool: _cold(tool, releases) for tool in TOOLS} for _ in range(rounds)]
        best = {tool: min(each[tool] for each in tries) for tool in TOOLS}
        peer = best["pyupgrade"]
        cells = (f"{each.cpu:.1f} s, {each.cpu / peer.cpu:.2f} / {each.wall / peer.wall:.2f}" for each in best.values())
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def cached(rounds: int) -> None:
    peer = min(_cold("pyupgrade", RELEASES).cpu for _ in range(rounds))
    print(
        "CPU time of --check on all releases, as a multiple of pyupgrade's\n\n| Since the last run | Ratio |\n|---|---|"
    )
    with fresh(RELEASES) as tree:
        check = ["rl_migrate.cli", "--check", *_projects(tree)]
        run(tree, *check)
        print(f"| Nothing has changed | {run(tree, *check).cpu / peer:.2f} |", flush=True)
        for name in EDITED:
            file = min((tree / f"0-{name}").rglob("*.py"))
            file.write_bytes(file.read_bytes() + b"\n# Edited.\n")
            last = run(tree, *check)
            print(f"| A file of {name} has changed | {last.cpu / peer:.2f} |", flush=True)
        if last.output != run(tree, *check, "--no-cache").output:
            raise SystemExit("The cached run says something else than a cold one.")


def scaled(_: int) -> None:
    print("--check on one folder that holds the corpus\n")
    print("| Copies | CPU time | Wall time | Largest process |\n|---|---|---|---|")
    for copies in (1, COPIES):
        with fresh(RELEASES, copies) as tree:
            cost = run(tree, "rl_migrate.cli", "--check", "--no-cache", ".")
        print(f"| {copies} | {cost.cpu:.1f} s | {cost.wall:.1f} s | {cost.megabytes:.0f} MB |", flush=True)


def main() -> None:
    parts = {each.__name__: each for each in (cold, cached, scaled)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the best round of each tool counts")
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.rounds)
        print()


if __name__ == "__main__":
    main()
