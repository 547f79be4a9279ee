"""Workers are recorded, the script does not notice the recorder, and nothing outlives a call."""

import ast
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import pytest

from rl_migrate.runner.verify import recorder, recording
from rl_migrate.runner.verify.isolation.overlays import Overlays

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives orphans to the keeper")

WORKERS = """
import multiprocessing, subprocess, sys, threading, walk

walk.random.random = lambda: 0.5  # Threads would race for its draws.

def work(number):
    walk.play(10**12, lambda step: 1.0)

class Child(subprocess.Popen):
    start = join = lambda self: None

if __name__ == "__main__":
    if sys.argv[1:]:
        sys.exit(work(int(sys.argv[1])))
    workers = [WORKER for number in (1, 2)]
    for each in workers:
        each.start()
    threading.Event().wait()
"""
KINDS = {
    **{
        method: ("worker", f"multiprocessing.get_context({method!r}).Process(target=work, args=[number])")
        for method in multiprocessing.get_all_start_methods()
    },
    "thread": ("thread", "threading.Thread(target=work, args=[number])"),
    "subprocess": ("child", "Child([sys.executable, 'main.py', str(number)])"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_mistake_in_one_worker(trees, kind):
    noun, worker = KINDS[kind]
    trees.write(WORKERS.replace("WORKER", worker), ("1.0", "2.0 if (number, step) == (2, 17) else 1.0"))
    trees.verify("--steps", "30").parts(f"at step 17 of {noun} 2, in action")


def test_spawned_workers_are_recorded_under_the_shims_too(trees):
    trees.write(WORKERS.replace("WORKER", KINDS["spawn"][1])).verify("--steps", "30", python=None).is_identical(60)


@pytest.mark.parametrize("kind", ["spawn", "thread", "subprocess"])
def test_a_worker_that_ends_early_while_another_reaches_the_limit(trees, kind):
    noun, worker = KINDS[kind]
    trees.write(WORKERS.replace("WORKER", worker), ("10**12", "10**12 if number == 2 else 4"))
    trees.verify("--steps", "30").parts(f"at step 5 of {noun} 1, in what the script does")


@pytest.mark.parametrize("kind", ["spawn", "thread"])
def test_the_main_thread_ends_early_while_its_workers_go_on(trees, kind):
    script = WORKERS.replace("WORKER", KINDS[kind][1]).replace("threading.Event().wait()", "walk.play(99)")
    trees.write(script, ("99", "4")).verify("--steps", "30").parts("at step 5, in what the script does")


@pytest.mark.parametrize(
    ("kind", "right", "wrong", "who"),
    [
        ("thread", "1.0", "1 / ((number, step) != (1, 5))", "thread 1"),
        ("subprocess", "1.0", "1 / ((number, step) != (1, 5))", "child 1"),
        ("spawn", "threading.Event().wait()", "1 / 0", "the main process"),
    ],
)
def test_a_crash_while_others_reach_the_limit(trees, kind, right, wrong, who):
    trees.write(WORKERS.replace("WORKER", KINDS[kind][1]), (right, wrong)).verify("--steps", "30")
    assert (trees.status, trees.verdict) == (1, f"crashed: on the new side, {who} raised ZeroDivisionError")


def test_a_crash_of_the_main_thread_while_a_worker_waits_is_no_hang(trees):
    script = "import threading, walk\nthreading.Thread(target=threading.Event().wait).start()\nwalk.play(10**12)"
    trees.write(script, ("walk.play(10**12)", "1 / 0")).verify("--steps", "5")
    assert (trees.status, trees.verdict) == (1, "crashed: on the new side, the main process raised ZeroDivisionError")


def test_the_error_of_a_crash_is_shown_although_more_is_written_after_it(trees):
    script = "import atexit, sys, walk\natexit.register(sys.stderr.write, 'noise\\n' * 40)\nwalk.play(5)"
    trees.write(script, ("5)", "5 // 0)")).verify()
    assert (trees.status, trees.verdict) == (1, "crashed: the new side exited with status 1")
    assert "| main.py:3: ZeroDivisionError: " in trees.output


def test_workers_that_fail_as_their_parent_is_killed_have_not_crashed(trees):
    script = """
        import multiprocessing, walk

        def serve(pipe):
            while True:
                pipe.send(pipe.recv())

        if __name__ == "__main__":
            context = multiprocessing.get_context("spawn")
            pipes = [context.Pipe() for _ in range(4)]
            for near, far in pipes:
                context.Process(target=serve, args=[far]).start()
                near.send(0)
                near.recv()
            walk.play(10**12)
    """
    trees.write(script).verify("--steps", "20").is_identical(20)


def test_a_python_that_is_too_old_does_not_run_the_script(tmp_path):
    # Only its number is old, so that the test needs no second Python.
    site, python = recording.install_recorder(tmp_path / "site"), [sys.executable, "-S", "-c"]
    code = "import sys; sys.version_info = (3, 6); import sitecustomize; print('ran')"
    variables = {**os.environ, "PYTHONPATH": str(site), "RL_MIGRATE_VERIFY_FOLDER": str(tmp_path)}
    assert subprocess.check_output([*python, code], env=variables) == b""
    (tmp_path / "started").touch()  # Now it is a helper that a recorded script has started.
    assert subprocess.check_output([*python, code], env=variables).strip() == b"ran"


def test_a_thread_that_exits_and_an_error_that_is_only_shown_are_no_crashes(trees):
    script = """
        import code, sys, threading, walk
        threading.Thread(target=sys.exit).start()
        code.InteractiveInterpreter().runsource("1 / 0")
        walk.play(5)
    """
    trees.write(script).verify().is_identical(5)


def test_a_worker_that_crashes_on_both_sides(trees):
    script = WORKERS.replace("WORKER", KINDS["spawn"][1]).replace("threading.Event().wait()", "")
    trees.write(script.replace("1.0", "1 / (step - 5)")).verify()
    assert (trees.status, trees.verdict[:33]) == (2, "crashed: on the old side, worker ")


def test_every_source_of_chance_is_seeded(trees):
    trees.write("import random, walk\nwalk.play(5, lambda _: random.Random().random() + hash('a') + random.random())")
    trees.verify().is_identical(5)


@pytest.mark.stack
def test_numpy_is_seeded_and_its_generators_stay_distinct(trees):
    draws = "[np.random.rand(), np.random.default_rng().random(), np.random.default_rng().random()]"
    trees.write(f"import numpy as np, walk\nd = {draws}\nassert len(set(d)) == 3\nwalk.play(3, lambda s: d[s - 1])")
    trees.verify().is_identical(3)


def test_the_script_sees_the_modules_the_path_and_the_arguments_that_it_would(trees):
    ours = ("_rl_", "sitecustomize", "__future__")
    state = f"[sorted(name for name in sys.modules if not name.startswith({ours})), sys.path, sys.argv]"
    trees.write(f"import sys\nstate = {state}\nimport json\njson.dump(state, open('../state', 'w'))")
    Path("state").touch()
    trees.verify(script=("main.py", "-x"))
    recorded = json.loads(re.sub(r'[^"]*rl-migrate-\w+/mirror', "", Path("state").read_text()))
    subprocess.run([sys.executable, "main.py", "-x"], cwd="new", check=True)
    assert recorded == json.loads(Path("state").read_text())


def test_the_recorder_is_written_for_python_37():
    allowed = {"__future__", "_struct", "_thread", "_weakref", "atexit", "marshal", "os", "sys", "time", "zlib"}
    for file in Path(recorder.__file__).parent.glob("*.py"):
        body = ast.parse(file.read_text("utf-8"), feature_version=(3, 7)).body
        modules = {each.module for each in body if isinstance(each, ast.ImportFrom)}
        modules |= {alias.name for each in body if isinstance(each, ast.Import) for alias in each.names}
        assert {each for each in modules if not each.startswith(recorder.__name__)} <= allowed


LEAVES_A_CHILD = """
import os, subprocess, time, walk
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
with open("../pids", "a") as pids:
    pids.write(f"{os.getpid()} {child.pid} ")
"""


def living():
    pids = Path("pids").read_text().split()
    assert pids
    return [pid for pid in pids if Path("/proc", pid).exists()]


@linux
@pytest.mark.parametrize("ending", ["walk.play(5)", "walk.play(10**12)", "1 / 0"])
def test_no_process_is_left(trees, ending):
    Path("pids").touch()
    trees.write(LEAVES_A_CHILD + ending).verify("--steps", "10")
    assert living() == []


@linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
@pytest.mark.parametrize("has_overlays", [True, False])
def test_nor_when_verify_itself_is_stopped(trees, tmp_path, name, has_overlays):
    Path("pids").touch()
    trees.write(LEAVES_A_CHILD + "time.sleep(600)")
    words = ["verify", "--old", "old", "--new", "new", "--old-python", sys.executable, "main.py"]
    variables = {**os.environ, "TMPDIR": str(tmp_path)}
    # A test runner in the background ignores SIGINT, and its children would inherit that.
    start = (
        "import signal, sys; signal.signal(2, signal.default_int_handler); import rl_migrate.cli.main as m; m.main()"
    )
    if not has_overlays:
        start = f"from {Overlays.__module__} import Overlays; Overlays.is_possible = lambda _: False; {start}"
    with subprocess.Popen([sys.executable, "-c", start, *words], env=variables) as verify:
        wait_for(lambda: Path("pids").read_text())
        verify.send_signal(getattr(signal, name))
    wait_for(lambda: not living())
    assert name == "SIGKILL" or not list(tmp_path.glob("rl-migrate-*"))
    wait_for(lambda: not list(tmp_path.glob("rl-migrate-*")))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_memory_stays_flat(trees):
    """In the script's process, by its count of blocks; and in ours."""
    script = """
        import sys, walk
        walk.play(100)
        before = sys.getallocatedblocks()
        for _ in range(int(sys.argv[1]) // 5):
            walk.play(5)
            print("a line")
        assert sys.getallocatedblocks() - before < 300
    """
    peaks = []
    for steps in (2000, 6000):
        tracemalloc.start()
        trees.write(script).verify("--steps", "9999", script=("main.py", str(steps))).is_identical(100 + steps)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 200_000  # To keep the steps would take megabytes.


@pytest.mark.stack
@pytest.mark.newest
def test_an_update_that_differs_comes_before_the_step_of_a_worker_that_it_changes(trees):
    script = """
        import threading, torch, walk
        weight = torch.ones(1, requires_grad=True)
        optimizer = torch.optim.SGD([weight], 0.1)
        walk.play(5)
        (weight * 2).sum().backward()
        optimizer.step()
        worker = threading.Thread(target=walk.play, args=[1, lambda _: weight.item()])
        worker.start()
        worker.join()
    """
    trees.write(script, ("* 2", "* 3")).verify().parts("at optimizer step 1, after step 5, in the loss")
