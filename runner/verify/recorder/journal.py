"""Writes what one process records.

Each process has a folder, with `facts` and these files for each thread, named `THREAD.SUFFIX`:

    events            the place and the reward of each env step, and the place of each optimizer step
    text, notes       what the script prints, and what its libraries print
    halted, ended     how it stopped
    tape, env N       of the leader: all that a follower compares (tape.py, envs.py)
    tables            of the leader: see tables.py
    findings, remarks of a follower: where it differs, and what else the verdict should say
"""

from __future__ import annotations

import _thread
import os
import sys
import time

from rl_migrate.runner.verify.recorder import files, places
from rl_migrate.runner.verify.recorder.gaps import Scales
from rl_migrate.runner.verify.recorder.settings import FOLDER, LEADER, TOLERANCE
from rl_migrate.runner.verify.recorder.tape import Tape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

    from rl_migrate.runner.verify.recorder.gaps import Mismatch

    Line = tuple[str, int] | None

NAME_VARIABLE = "RL_MIGRATE_VERIFY_PROCESS"
LABEL = "_rl_migrate_label"
"""The attribute in which a thread or a worker process carries its name."""

_LIBRARIES = ("gym", "gymnasium", "jax", "numpy", "tensorflow", "torch", "torchrl")
_SHIMS_RELEASE = "rl_migrate.shims.gym._release"
_MEBIBYTE = 1 << 20


def tally(name: str, text: str = ".") -> None:
    """Adds to a file that all processes share. Its size is a count."""
    files.append(FOLDER + os.sep + name, text.encode("utf-8", "backslashreplace"), is_often=name == "progress")


def tallied(name: str) -> int:
    try:
        return os.stat(os.path.join(FOLDER, name)).st_size
    except FileNotFoundError:
        return 0


def crashed(message: str) -> bool:
    """Whether that counts."""
    if _is_stopping():
        return False
    tally("crashes", message + "\n")
    return True


def guarded(action: Callable[..., Any], *arguments: Any) -> Any:
    """A fault of ours must neither reach the script nor pass for agreement."""
    try:
        return action(*arguments)
    except Exception as error:
        if process.count("faults") == 1:
            tally("faults", f"{type(error).__name__}: {error}\n")
        return None


def _is_stopping() -> bool:
    """The processes are killed one by one, and the last may end or fail because the first are gone."""
    return os.path.exists(os.path.join(FOLDER, "stopping"))


class Process:
    def __init__(self) -> None:
        self.marks: set[str] = set()
        """Names of env classes, and other things that may explain a difference."""
        self.become(os.environ.get(NAME_VARIABLE, "main"))

    def become(self, name: str, line: Line = None, is_batched: bool = False) -> None:
        self.name, self.line = name, line
        self.is_batched = is_batched
        """It serves a vector env, whose steps its parent records."""
        self.threads = _thread._local()
        self._thread, self._lock = _thread.get_ident(), _thread.allocate_lock()
        self._counts: dict[object, int] = {}
        self._folder, self._noted = "", (0, 0)
        files.forget_open_files()

    def count(self, key: object) -> int:
        self._counts[key] = self._counts.get(key, 0) + 1
        return self._counts[key]

    def below(self, name: str) -> str:
        """The full name of what this process starts."""
        return name if self.name == "main" else f"{self.name}, {name}"

    def journal(self) -> Journal:
        try:
            journal: Journal = self.threads.journal
        except AttributeError:
            is_first = _thread.get_ident() == self._thread
            name = "" if is_first else getattr(sys.modules["threading"].current_thread(), LABEL, "thread")
            journal = self.threads.journal = Journal(name)
        return journal

    def folder(self) -> str:
        with self._lock:
            while not self._folder:
                number = self.count("namesakes")  # A shell gives each Python that it starts the same name.
                folder = os.path.join(FOLDER, "processes", self.name + (f" #{number}" if number > 1 else ""))
                try:
                    os.mkdir(folder)
                except FileExistsError:
                    continue
                self._folder = folder
        return self._folder

    def note_facts(self) -> None:
        if self._noted == (len(sys.modules), len(self.marks)) or is_starting_up():
            return
        self._noted = len(sys.modules), len(self.marks)
        spaces = {name: names_in(module) for name, module in list(sys.modules.items())}
        versions = {name: _version(name, spaces[name]) for name in _LIBRARIES if "__version__" in spaces.get(name, ())}
        if "gym" in spaces and "_current" in spaces.get(_SHIMS_RELEASE, ()):
            versions["gym"] = spaces[_SHIMS_RELEASE]["_current"].version
        versions["Python"] = sys.version.split()[0]
        paths = [names.get("__file__") for name, names in spaces.items() if not name.startswith(("rl_migrate", "_rl_"))]
        origins = [places.origin(file) for file in paths if isinstance(file, str)]
        strays = [path for kind, path in origins if kind == "other tree"]
        files.write(os.path.join(self.folder(), "facts"), (versions, sorted(self.marks), strays[:1]))


def _version(library: str, names: dict[str, Any]) -> str:
    if names["__version__"] is not None:
        return str(names["__version__"])
    # An early TorchRL does not know its own.
    beside = os.listdir(os.path.dirname(os.path.dirname(names["__file__"])))
    found = [name for name in beside if name.startswith(f"{library}-") and name.endswith(".dist-info")]
    return found[0][len(library) + 1 : -len(".dist-info")] if found else "unknown"


def names_in(module: object) -> dict[str, Any]:
    """Without waking a lazy module."""
    return object.__getattribute__(module, "__dict__") if issubclass(type(module), type(sys)) else {}


def is_starting_up() -> bool:
    """A spawned worker runs the top of the main script again, before it knows its name."""
    module = sys.modules.get("multiprocessing.process")
    return module is not None and hasattr(getattr(module, "_current_process", None), "_inheriting")


class Journal:
    """One thread's part."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.steps = self.updates = self.updates_in_a_row = 0
        self.in_env = self.in_optimizer = self.in_repr = False
        self.is_muted = False
        """It is inside a draw, or inside the recorder."""
        self.is_idle = is_starting_up()
        """It has nothing to write or to compare: it has no name yet, or it follows and has parted."""
        self.scopes: list[Any] = []
        """The calls of innermost envs that are under way."""
        self.scales = Scales(TOLERANCE)
        self.gradient_gap = 0.0
        self.has_parted = False
        """It has made a provisional finding, and looks only for what the script was given before that."""
        self.hint: tuple[int, str, Line] | None = None
        """What may explain a difference that comes soon: the count of events, a text, and a line."""
        self._parts: dict[Any, Any] = {}
        self._prefix, self._bytes = "", 0
        self._remarks: set[tuple[str, Any]] = set()
        self._tape: Tape | None = None
        self._reported_gaps = -1.0, -1.0

    def part(self, kind: Callable[[], Any]) -> Any:
        """What another module keeps for each thread."""
        if kind not in self._parts:
            self._parts[kind] = kind()
        return self._parts[kind]

    @property
    def tape(self) -> Tape:
        if self._tape is None:
            self._tape = Tape(self.leaders_file("tape"))
        return self._tape

    def leaders_file(self, suffix: str) -> str:
        return os.path.join(LEADER, "processes", os.path.basename(process.folder()), f"{self.name}.{suffix}")

    def write(self, suffix: str, record: object, compresses: bool = False) -> None:
        if is_starting_up():
            return
        self._prefix = self._prefix or os.path.join(process.folder(), self.name + ".")
        self._bytes += files.write(self._prefix + suffix, record, compresses)
        if self._bytes >= _MEBIBYTE:
            tally("mebibytes", "." * (self._bytes // _MEBIBYTE))
            self._bytes %= _MEBIBYTE

    def event(self, kind: str, line: Line, number: int, fields: dict[str, Any]) -> None:
        """`number` is that of the env or the optimizer."""
        if self.steps + self.updates == 1 and not is_starting_up():
            tally("active")
        process.note_facts()
        self.report_gap()
        self.write("events", (kind, self.steps, self.updates, line, number, fields))
        tally("progress")

    def text(self, frame: FrameType, text: str, suffix: str = "text") -> None:
        self.write(suffix, (self.steps, self.updates, places.own_line(frame) or process.line, text))

    def find(self, field: str, found: Mismatch, lines: tuple[Line, Line], weight: str = "hard", **more: Any) -> None:
        """See `Difference` in comparison.py. After a hard one the script goes on by itself, and may yet crash.

        A provisional one gives way to a reset that differs, which comes earlier but is compared with the next step.
        """
        hint = self.hint[1:] if self.hint and self.steps + self.updates - self.hint[0] <= 2 else None
        skipped = None if hint or self._tape is None else self._tape.first_skipped() or self._tape.skipped
        if skipped:
            hint = f"the new side left out a draw, {skipped.shown()}, that the old side makes", skipped.line
        finding = {"step": self.steps, "field": field + found.path, "old": found.old, "new": found.new, "hint": hint}
        finding.update(old_line=lines[0], new_line=lines[1], gap=found.gap, weight=weight, time=time.time())
        self.write("findings", {**finding, **more})
        self.is_idle = self.is_idle or weight == "hard"
        self.has_parted = self.has_parted or weight == "provisional"

    def suspect(self, text: str, line: Line) -> None:
        if self.hint is None or self.hint[0] < self.steps + self.updates:
            self.hint = self.steps + self.updates, text, line

    def remark(self, kind: str, subject: Any, line: Line = None) -> None:
        if (kind, subject) not in self._remarks:
            self._remarks.add((kind, subject))
            self.write("remarks", (kind, subject, line))

    def has_remarked(self, kind: str, subject: Any) -> bool:
        return (kind, subject) in self._remarks

    def report_gap(self) -> None:
        if not self.scales.is_exact and (self.scales.largest_gap, self.gradient_gap) != self._reported_gaps:
            self._reported_gaps = self.scales.largest_gap, self.gradient_gap
            self.write("remarks", ("gap", self._reported_gaps, None))

    def end(self) -> None:
        self.report_gap()
        if not _is_stopping():
            self.write("ended", True)


process = Process()
