"""Writes what one process records, and halts a thread that has reached the limit.

Each process has a folder, with `facts` and, for each thread, `THREAD.events`, `THREAD.text` and perhaps
`THREAD.halted` or `THREAD.ended`. Nothing is buffered, since the process may end by being killed.
"""

from __future__ import annotations

import _thread
import marshal
import os
import sys
import time

from rl_migrate.runner.verify.recorder import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

NAME_VARIABLE = "RL_MIGRATE_VERIFY_PROCESS"
LABEL = "_rl_migrate_label"
"""The attribute in which a thread or a worker process carries its name."""

FOLDER = os.environ.get("RL_MIGRATE_VERIFY_FOLDER", "")
_LIMIT = int(os.environ.get("RL_MIGRATE_VERIFY_STEPS", "0"))
_MOST_UPDATES_IN_A_ROW = max(_LIMIT, 1000)
_LIBRARIES = ("gym", "gymnasium", "numpy", "torch", "torchrl")
_MARSHAL_VERSION = 2


def tally(name: str, text: str = ".") -> None:
    """Adds to a file that all processes share. Its size is a count."""
    _append(os.path.join(FOLDER, name), text.encode("utf-8", "backslashreplace"))


def crashed(message: str) -> None:
    if not _is_stopping():
        tally("crashes", message + "\n")


def _is_stopping() -> bool:
    """The processes are killed one by one, and the last may end or fail because the first are gone."""
    return os.path.exists(os.path.join(FOLDER, "stopping"))


def _append(file: str, data: bytes) -> None:
    with open(file, "ab") as stream:
        stream.write(data)


def _framed(record: Any) -> bytes:
    data = marshal.dumps(record, _MARSHAL_VERSION)
    return len(data).to_bytes(4, "little") + data


class Process:
    def __init__(self) -> None:
        self.marks: set[str] = set()
        """Names of env classes, and other things that may explain a difference."""
        self.become(os.environ.get(NAME_VARIABLE, "main"))

    def become(self, name: str, line: tuple[str, int] | None = None, is_batched: bool = False) -> None:
        self.name, self.line = name, line
        self.is_batched = is_batched
        """It serves a vector env, whose steps its parent records."""
        self.threads = _thread._local()
        self._thread, self._lock = _thread.get_ident(), _thread.allocate_lock()
        self._counts: dict[object, int] = {}
        self._folder, self._noted = "", (0, 0)

    def count(self, key: object) -> int:
        self._counts[key] = self._counts.get(key, 0) + 1
        return self._counts[key]

    def below(self, name: str) -> str:
        """The full name of what this process starts."""
        return name if self.name == "main" else f"{self.name}, {name}"

    def journal(self) -> Journal:
        if not hasattr(self.threads, "journal"):
            is_first = _thread.get_ident() == self._thread
            name = "" if is_first else getattr(sys.modules["threading"].current_thread(), LABEL, "thread")
            self.threads.journal = Journal(name)
        journal: Journal = self.threads.journal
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
        if self._noted == (len(sys.modules), len(self.marks)) or _is_starting_up():
            return
        self._noted = len(sys.modules), len(self.marks)
        spaces = {name: _names_in(module) for name, module in list(sys.modules.items())}
        versions = {name: _version(name, spaces[name]) for name in _LIBRARIES if "__version__" in spaces.get(name, ())}
        versions["Python"] = sys.version.split()[0]
        files = [names.get("__file__") for name, names in spaces.items() if not name.startswith(("rl_migrate", "_rl_"))]
        origins = [places.origin(file) for file in files if isinstance(file, str)]
        strays = [path for kind, path in origins if kind == "other tree"]
        _append(os.path.join(self.folder(), "facts"), _framed((versions, sorted(self.marks), strays[:1])))


def _version(library: str, names: dict[str, Any]) -> str:
    if names["__version__"] is not None:
        return str(names["__version__"])
    # An early TorchRL does not know its own.
    beside = os.listdir(os.path.dirname(os.path.dirname(names["__file__"])))
    found = [each for each in beside if each.startswith(f"{library}-") and each.endswith(".dist-info")]
    return found[0][len(library) + 1 : -len(".dist-info")] if found else "unknown"


def _names_in(module: object) -> dict[str, Any]:
    """Without waking a lazy module."""
    return object.__getattribute__(module, "__dict__") if issubclass(type(module), type(sys)) else {}


def _is_starting_up() -> bool:
    """A spawned worker runs the top of the main script again, before it knows its name."""
    module = sys.modules.get("multiprocessing.process")
    return hasattr(getattr(module, "_current_process", None), "_inheriting")


class Journal:
    """One thread's part."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.steps = self.updates = self._updates_in_a_row = 0
        self.in_env = self.in_optimizer = False

    def before_step(self) -> None:
        if self.steps >= _LIMIT:
            self._halt()

    def before_update(self) -> None:
        """Learning from stored data takes no steps, and must end too."""
        if self._updates_in_a_row >= (_MOST_UPDATES_IN_A_ROW if 0 < self.steps < _LIMIT else _LIMIT):
            self._halt()

    def step(self, frame: FrameType, env: int, fields: dict[str, Any]) -> None:
        self.steps, self._updates_in_a_row = self.steps + 1, 0
        self._event("step", frame, env, fields)

    def update(self, frame: FrameType, fields: dict[str, Any]) -> None:
        self.updates, self._updates_in_a_row = self.updates + 1, self._updates_in_a_row + 1
        self._event("update", frame, 0, fields)

    def text(self, frame: FrameType, text: str) -> None:
        self._write("text", (self.steps, self.updates, places.own_line(frame) or process.line, text))

    def end(self) -> None:
        if not _is_stopping():
            self._write("ended", None)

    def _event(self, kind: str, frame: FrameType, env: int, fields: dict[str, Any]) -> None:
        if self.steps + self.updates == 1 and not _is_starting_up():
            tally("active")
        process.note_facts()
        line = places.own_line(frame.f_back) or process.line
        self._write("events", (kind, self.steps, self.updates, line, env, fields))
        tally("progress")

    def _write(self, suffix: str, record: object) -> None:
        if not _is_starting_up():
            _append(os.path.join(process.folder(), f"{self._name}.{suffix}"), _framed(record))

    def _halt(self) -> None:
        """An exception would run the script's clean-up, which may save over a real checkpoint."""
        if _is_starting_up():
            return
        self._write("halted", None)
        tally("halted")
        while True:
            time.sleep(60)


process = Process()
