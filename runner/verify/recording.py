"""Runs one side with the recorder in it, until it ends, reaches the limit or runs out of time."""

from __future__ import annotations

import marshal
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from rl_migrate.runner.launching import NEXT_SITE
from rl_migrate.runner.verify import keeper, recorder
from rl_migrate.runner.verify.isolation.base import Isolation
from rl_migrate.runner.verify.isolation.scratch import Scratch
from rl_migrate.runner.verify.trace import Ending, Trace, count

_RECORDER = "_rl_migrate_recorder"
# Every Python of the script loads this. It leaves `sys.modules` and `sys.path` as they were, but for the recorder.
_SITE = f"""\
import os, sys

here, loaded, path = os.path.dirname(__file__), set(sys.modules), list(sys.path)
if sys.version_info >= (3, 7):
    # PYTHONPATH may hold a module with the name of a standard one.
    given = [os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    sys.path[:] = [here] + [entry for entry in path if os.path.abspath(entry) not in given]
    from {_RECORDER}.tracing import begin

    for name in set(sys.modules) - loaded:
        if not name.startswith("{_RECORDER}"):
            del sys.modules[name]
    begin()
elif not os.path.exists(os.path.join(os.environ.get("RL_MIGRATE_VERIFY_FOLDER", ""), "started")):
    os._exit(0)  # This is the script's own Python, and nothing would stop it at the limit.
sys.path[:] = path
{NEXT_SITE}"""
_SECONDS_BETWEEN_LOOKS = 0.03
_SECONDS_AFTER_A_CRASH = 5
MOST_BYTES = 4 << 30
"""Of the leader's tapes."""
_USUAL_STEPS = 1000
_MOST_WORKERS = 64
"""A script that starts a worker for each episode is stopped after the steps of this many."""


@dataclass(frozen=True)
class Side:
    tree: Path
    other_tree: Path
    command: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    """What the recorder is told."""

    steps: int
    """0 lets the leader run until it has learned."""
    tolerance: float
    leader: str = ""
    """The folder of the run to follow."""
    most_events: int = 0
    """A follower stops after this many steps of envs and optimizers, if the leader got further."""
    checks_seeds: bool = True
    watched: dict[str, list[int]] = field(default_factory=dict)
    info_keys: dict[str, bool] = field(default_factory=dict)
    changed_envs: dict[str, list[str]] = field(default_factory=dict)
    """Old ids, each with the keywords of `make` in which its successor may differ."""
    changed_optimizers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Setup:
    """What the runs of one call share."""

    scratch: Scratch
    site: Path
    """Holds the recorder."""
    isolation: Isolation


def install_recorder(folder: Path) -> Path:
    """The name `rl_migrate` stays free: the old environment has none, and the new one has the real one."""
    (folder / _RECORDER).mkdir(parents=True)
    for source in Path(recorder.__file__).parent.glob("*.py"):
        text = source.read_text("utf-8").replace(recorder.__name__, _RECORDER)
        (folder / _RECORDER / source.name).write_text(text, "utf-8")
    (folder / "sitecustomize.py").write_text(_SITE, "utf-8")
    return folder


def record(side: Side, setup: Setup, settings: Settings, timeout: float, progress: Callable[[int], None]) -> Trace:
    folder, isolation = Path(tempfile.mkdtemp(dir=setup.scratch.folder)), setup.isolation
    (folder / "processes").mkdir()
    isolation.reset()
    # The leader leaves a slower follower the time to get as far.
    limits = {"deadline": time.time() + timeout / 3, "most_bytes": min(MOST_BYTES, shutil.disk_usage(folder).free // 2)}
    (folder / "settings").write_bytes(marshal.dumps({**asdict(settings), **limits}, 2))
    tree, given = isolation.place(side.tree), isolation.variables({**os.environ, **side.variables})
    path = [str(setup.site), given.get("PYTHONPATH")]
    variables = {
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",  # A window would wait to be closed.
        **given,
        "PWD": str(tree),
        "PYTHONPATH": os.pathsep.join(filter(None, path)),
        "PYTHONDONTWRITEBYTECODE": "1",
        "TORCHDYNAMO_DISABLE": "1",  # It would compile the recorder too.
        "RL_MIGRATE_VERIFY_FOLDER": str(folder),
        "RL_MIGRATE_VERIFY_TREE": str(tree),
        "RL_MIGRATE_VERIFY_OTHER_TREE": "" if side.other_tree == side.tree else str(isolation.place(side.other_tree)),
        "RL_MIGRATE_VERIFY_PROCESS": "main",
    }
    command = [sys.executable, "-I", "-S", keeper.__file__, *isolation.command(side.command)]
    with (
        (folder / "errors").open("wb") as errors,
        # Leaving this block closes the keeper's input, on Ctrl-C too.
        subprocess.Popen(
            command,
            cwd=tree,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=setup.scratch.hold,  # The keeper prints nothing, and outlives the script.
            stderr=errors,
            start_new_session=True,
        ) as process,
    ):
        try:
            ending = _watch(process, folder, settings, timeout, progress)
        finally:
            assert process.stdin is not None
            with suppress(OSError):  # A full disk must not keep the script alive.
                (folder / "stopping").touch()
            process.stdin.close()
            process.wait()
    return Trace(folder, (side.tree, side.other_tree), isolation.restored, ending, process.returncode)


def _watch(
    process: subprocess.Popen[bytes], folder: Path, settings: Settings, timeout: float, progress: Callable[[int], None]
) -> Ending:
    began = last_change = time.monotonic()
    seen = (0, 0, False)
    while process.poll() is None:
        now = time.monotonic()
        state = count(folder, "progress"), count(folder, "arrived"), count(folder, "crashes") > 0
        if state != seen:
            seen, last_change = state, now
        progress(state[0])
        if count(folder, "halted") and now - last_change >= _patience(folder):
            return "stopped"
        # After a crash Python may wait for ever for its workers, or they for the one that crashed.
        if count(folder, "crashes") and now - last_change >= _SECONDS_AFTER_A_CRASH:
            return "stopped"
        if count(folder, "active") > _MOST_WORKERS and state[0] > _MOST_WORKERS * (settings.steps or _USUAL_STEPS):
            return "stopped"
        if now - began > timeout:
            is_only_slower = settings.leader and state[0] and now - last_change < timeout / 3
            return "stopped" if count(folder, "halted") or is_only_slower else "hung"
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return "crashed" if process.returncode else "finished"


def _patience(folder: Path) -> float:
    """Once a thread has halted: the seconds of quiet after which the others are taken to be waiting for it."""
    halted, active, launched = (count(folder, name) for name in ("halted", "active", "launched"))
    if count(folder, "arrived") < launched:
        return 60
    return 0.2 if halted >= max(active, launched) else 3
