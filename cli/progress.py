"""A progress bar that appears on a terminal once the work has proved long."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rl_migrate.cli.streams import Stream

if TYPE_CHECKING:
    from rich.progress import Progress

SECONDS_BEFORE_BAR = 0.7
SECONDS_BETWEEN_FRAMES = 0.1


@contextmanager
def progress_bar(stream: Stream, unit: str = "") -> Iterator[Callable[[int, int], None] | None]:
    """Gives a function to call with the work done and the total, or None if there is no terminal.

    With a `unit` the count is shown too, for work whose total is only a guess.
    """
    bar = _Bar(stream, unit)
    try:
        yield bar.update if stream.is_terminal else None
    finally:
        bar.remove()


class _Bar:
    def __init__(self, stream: Stream, unit: str) -> None:
        self._stream, self._unit = stream, unit
        self._display: Progress | None = None
        self._next_frame = time.monotonic() + SECONDS_BEFORE_BAR

    def update(self, done: int, total: int) -> None:
        now = time.monotonic()
        if now < self._next_frame:
            return
        self._next_frame = now + SECONDS_BETWEEN_FRAMES
        if self._display is None:
            self._display = self._create()
            self._display.add_task("", completed=done, total=total)
            self._display.start()
        self._display.update(self._display.task_ids[0], completed=done, total=total, refresh=True)

    def remove(self) -> None:
        if self._display is not None:
            self._display.stop()

    def _create(self) -> Progress:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn

        console = Console(file=self._stream.file)
        # The engine forks its workers, so there must be no refresh thread and no stand-in for sys.stderr.
        return Progress(
            "Working",
            BarColumn(),
            TaskProgressColumn(),
            *([f"{{task.completed:,}} {self._unit}"] if self._unit else []),
            console=console,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
            transient=True,
            disable=not console.is_interactive,
        )
