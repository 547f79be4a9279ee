"""What a call through `implement_for` costs beside a plain call and beside pyvers, and what importing compat costs.

    python benchmarks/dispatch.py

Each function has three implementations, and is called through a reference taken before its first call, as
`from module import function` takes one. Exits with 1 if a call costs more than four plain ones.
"""

import platform
import subprocess
import sys
import time
import timeit

import pyvers

from rl_migrate.compat import implement_for

LIMIT = 4
ROUNDS = 25
# Name, definition, call. The bodies are empty, which is the worst case for the ratio.
SHAPES = [
    ("no arguments", "def f(): pass", "held()"),
    ("one argument", "def f(x): return x", "held(1)"),
    ("keywords and defaults", "def f(x, y=2, *, z=3): return x", "held(1, z=4)"),
    ("*args, **kwargs", "def f(*args, **kwargs): pass", "held(1, z=4)"),
]
RANGES = [(None, "10"), ("10", "20"), ("20", None)]


def held(decorator, definition, name):
    module = sys.modules[name] = type(sys)(name)
    module.implement_for = decorator
    lines = [f"@implement_for('packaging', {low!r}, {high!r})\n{definition}" for low, high in RANGES]
    exec("\n".join(lines) if decorator else definition, vars(module))
    return module.f


def nanoseconds(call, functions):
    """The best round of each. The rounds take turns, so that a busy machine slows all alike."""
    timers = [timeit.Timer(call, "held = f", time.process_time, {"f": function}) for function in functions]
    counts = [max(100, int(0.02 / max(timer.timeit(1000) / 1000, 1e-8))) for timer in timers]
    rounds = [[timer.timeit(n) / n for timer, n in zip(timers, counts, strict=True)] for _ in range(ROUNDS)]
    return [min(each) * 1e9 for each in zip(*rounds, strict=True)]


def import_cost(statement):
    code = (
        f"import sys, time; start = time.process_time(); {statement}; print((time.process_time() - start) * 1000, "
        "*sorted({'gym', 'gymnasium', 'libcst', 'numpy', 'torch'}.intersection(sys.modules)))"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code], text=True).split() for _ in range(5)]
    return min(float(run[0]) for run in runs), runs[0][1:]


def main():
    print(f"Python {platform.python_version()}, {platform.machine()}; CPU time, best of {ROUNDS}")
    print(f"{'':24}{'plain':>10}{'rl-migrate':>20}{'pyvers':>22}")
    worst = 0
    for at, (name, definition, call) in enumerate(SHAPES):
        decorators = [None, implement_for, pyvers.implement_for]
        plain, ours, peer = nanoseconds(
            call, [held(each, definition, f"m{at}_{n}") for n, each in enumerate(decorators)]
        )
        print(f"{name:24}{plain:7.0f} ns{ours:10.0f} ns {ours / plain:4.1f} x{peer:12.0f} ns {peer / plain:4.0f} x")
        worst = max(worst, ours / plain)
    for statement in ("import rl_migrate.compat", "from rl_migrate.compat import implement_for", "import pyvers"):
        milliseconds, heavy = import_cost(statement)
        print(f"{statement:46}{milliseconds:5.1f} ms, loads {', '.join(heavy) or 'no heavy library'}")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
