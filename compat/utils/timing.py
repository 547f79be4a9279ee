"""Named timers."""

from __future__ import annotations

import functools
import inspect
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_LOCK = threading.RLock()
_EARLY: dict[str, list[Any]] = {}


class timeit:
    """Adds the time of a `with` block, or of each call of a decorated function, to the record of this name.

    `sync=True` waits for CUDA before each reading of the clock.
    """

    _printevery_count: ClassVar[int] = 0
    _marks: ClassVar[dict[str, timeit]] = {}

    def __init__(self, name: str, *, sync: bool = False) -> None:
        if not isinstance(name, str):
            raise TypeError(f"timeit takes a name, as in @timeit('update'), not {name!r}")
        self.name = name
        self._sync = sync
        self._started: float | None = None
        self._open: dict[int, list[float]] = {}  # For each thread, the starts of the blocks that it is in.

    def __call__(self, function: F) -> F:
        if inspect.iscoroutinefunction(function):

            async def awaited(*args: Any, **kwargs: Any) -> Any:
                with type(self)(self.name, sync=self._sync):
                    return await function(*args, **kwargs)

            return cast(F, functools.wraps(function)(awaited))

        def timed(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return cast(F, functools.wraps(function)(timed))

    def __enter__(self) -> timeit:
        self._started = now = self._now()
        self._open.setdefault(threading.get_ident(), []).append(now)
        return self

    def __exit__(self, *exception: object) -> None:
        starts = self._open[threading.get_ident()]
        _record(self.name, self._now() - starts.pop())
        if not starts:
            del self._open[threading.get_ident()]

    def start(self) -> timeit:
        """Start the clock for `elapsed`. Nothing is recorded."""
        self._started = self._now()
        return self

    def elapsed(self) -> float:
        """Seconds since the innermost open block began, or else since the last start."""
        starts = self._open.get(threading.get_ident())
        started = starts[-1] if starts else self._started
        if started is None:
            raise RuntimeError(f"the timer {self.name!r} was never started")
        return self._now() - started

    def _now(self) -> float:
        if self._sync and (torch := sys.modules.get("torch")) and torch.cuda.is_available():
            torch.cuda.synchronize()
        return time.perf_counter()

    @classmethod
    def mark_start(cls, name: str) -> None:
        cls._marks[name] = cls(name).start()

    @classmethod
    def mark_end(cls, name: str) -> None:
        if name not in cls._marks:
            raise KeyError(f"mark_start({name!r}) was not called")
        _record(name, cls._marks.pop(name).elapsed())

    @classmethod
    def todict(cls, percall: bool = True, prefix: str | None = None) -> dict[str, float]:
        """Seconds by name: the mean of a call, or the total."""
        start = f"{prefix}/" if prefix else ""
        return {start + name: record[0 if percall else 1] for name, record in _records().copy().items()}

    @staticmethod
    def print(prefix: str | None = None) -> str:
        """Print a line for each name, and return the text."""
        start = f"{prefix} -- " if prefix else ""
        text = "\n".join(
            f"{start}{name} took {mean * 1000:.4f} msec (total = {total: .4f} sec since last reset)."
            for name, (mean, total, _) in sorted(_records().items())
        )
        if text:
            print(text)
        return text

    @classmethod
    def printevery(cls, num_prints: int, total_count: int, *, prefix: str | None = None, erase: bool = False) -> None:
        """Called `total_count` times, it prints about `num_prints` times."""
        if num_prints > 0 and cls._printevery_count % max(1, total_count // num_prints) == 0:
            cls.print(prefix)
            if erase:
                cls.erase()
        cls._printevery_count += 1

    @staticmethod
    def erase() -> None:
        """Set every record to zero. The names stay."""
        with _LOCK:
            records = _records()
            records.update({name: [0.0, 0.0, 0] for name in records})

    reset = erase


def _record(name: str, seconds: float) -> None:
    with _LOCK:
        _add(_records(), name, seconds, 1)


def _add(records: dict[str, list[Any]], name: str, seconds: float, calls: int) -> None:
    _, total, count = records.get(name, (0.0, 0.0, 0))
    records[name] = [(total + seconds) / max(1, count + calls), total + seconds, count + calls]


def _records() -> dict[str, list[Any]]:
    """[mean, total, calls] by name. Once TorchRL is loaded they are its own, so that either report shows both."""
    theirs = getattr(getattr(sys.modules.get("torchrl._utils"), "timeit", None), "_REG", None)
    if theirs is None:
        return _EARLY
    with _LOCK:
        for name, (_, total, calls) in _EARLY.items():
            _add(theirs, name, total, calls)
        _EARLY.clear()
    return cast("dict[str, list[Any]]", theirs)
