"""Starts a program under a plan, waits for it, and collects what the shims did in all its processes."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.runner.plan import LOG, START, VARIABLE, Plan
from rl_migrate.shims._core.notices import Notice

_START = "from rl_migrate.runner.boot import main\n\nmain({folder!r})\n"
NEXT_SITE = """\
sys.path[:] = [each for each in sys.path if each != here]
own = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError as error:
    sys.modules["sitecustomize"] = own
    if getattr(error, "name", "sitecustomize") != "sitecustomize":
        raise
"""
"""The end of a sitecustomize in the folder `here`: it makes way for the user's own, on any Python."""
# Every Python that the program starts loads this. One from another environment only goes on to its own.
_SITE = """\
import sys

here = {folder!r}
if sys.prefix == {prefix!r}:
    from rl_migrate.runner.boot import enter_child

    enter_child(here)
"""


@dataclass(frozen=True)
class Program:
    name: str
    """A script's path, or a module's name."""
    arguments: tuple[str, ...] = ()
    is_module: bool = False
    runs_shell: bool = False
    """Whether a notebook's shell lines may run."""

    @property
    def is_notebook(self) -> bool:
        return not self.is_module and self.name.lower().endswith(".ipynb")

    @property
    def words(self) -> list[str]:
        """What would follow `python`."""
        return [*(["-m"] if self.is_module else []), self.name, *self.arguments]


@dataclass(frozen=True)
class Result:
    status: int
    """As a shell reports it: 128 and more for a signal."""
    rewritten: tuple[Notice, ...]
    """The fixes in the files that were loaded."""
    notices: tuple[Notice, ...]


def launch(plan: Plan, program: Program) -> Result:
    with prepared(plan) as folder:
        variables = dict(os.environ)
        if outer := variables.pop(VARIABLE, None):  # This is itself a program under `run`; the new plan takes over.
            search = variables.get("PYTHONPATH", "").split(os.pathsep)
            variables["PYTHONPATH"] = os.pathsep.join(each for each in search if each != outer)
        flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
        command = [sys.executable, *flags, str(folder / START), *program.words]
        with subprocess.Popen(command, env=variables, close_fds=False) as child, _passing_signals(child):
            status = child.wait()
        return _result(128 - status if status < 0 else status, folder)


@contextmanager
def prepared(plan: Plan, parent: Path | None = None) -> Iterator[Path]:
    """A folder in which `start.py SCRIPT [ARGS...]` and `start.py -m MODULE [ARGS...]` run under the plan."""
    with tempfile.TemporaryDirectory(prefix="rl-migrate-", dir=parent, ignore_cleanup_errors=True) as name:
        folder = Path(name)
        plan.save(folder)
        (folder / START).write_text(_START.format(folder=name), "utf-8")
        (folder / "sitecustomize.py").write_text(_SITE.format(folder=name, prefix=sys.prefix) + NEXT_SITE, "utf-8")
        (folder / LOG).touch()
        yield folder


@contextmanager
def _passing_signals(child: subprocess.Popen[bytes]) -> Iterator[None]:
    def forward(number: int, frame: object) -> None:
        if number != signal.SIGINT or not _terminal_reaches_child():
            child.send_signal(number)

    names = (
        ("SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")
        if threading.current_thread() is threading.main_thread()
        else ()
    )
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {number: signal.signal(number, forward) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _terminal_reaches_child() -> bool:
    """Then Ctrl-C has gone to both, and a second one would interrupt the program's clean-up."""
    if sys.platform == "win32":
        return True
    for descriptor in range(3):
        with suppress(OSError):
            return os.tcgetpgrp(descriptor) == os.getpgrp()
    return False


def _result(status: int, folder: Path) -> Result:
    logged: dict[bool, dict[Notice, None]] = {True: {}, False: {}}
    with suppress(OSError):
        for line in (folder / LOG).read_text("utf-8").splitlines():
            with suppress(ValueError):  # Cut short as its process was killed.
                in_memory, *fields = json.loads(line)
                logged[in_memory][Notice(*fields)] = None
    return Result(status, tuple(logged[True]), tuple(logged[False]))
