"""What the leader did, as a follower reads it.

A thread's tape holds draws and, between them, marks: one for each env step and optimizer step. A follower's draw is
paired with one of the leader's between the same two marks, so what only one side draws shifts nothing.
"""

from __future__ import annotations

from rl_migrate.runner.verify.recorder.files import Reader
from rl_migrate.runner.verify.recorder.gaps import show_leaf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_MOST_WAITING = 20_000
"""Draws that were read ahead."""


class Draw:
    """Only draws with one key can be paired. See draws.py for the rest."""

    __slots__ = ("asked", "form", "is_lent", "key", "line", "name", "position", "seed", "site", "value")

    def __init__(self, key: Any, site: Any, name: str, line: Any, seed: Any, asked: Any, form: Any, value: Any) -> None:
        self.key, self.site, self.name, self.line, self.seed = key, site, name, line, seed
        self.asked, self.form, self.value, self.is_lent = asked, form, value, False
        self.position = 0

    @property
    def is_own(self) -> bool:
        """The script asked for it, and not a library."""
        return bool(self.site) and self.key[0] != "library" and not self.key[3]

    def shown(self) -> str:
        listed = ", ".join(f"{label}={show_leaf(leaf)}" for label, leaf in self.asked.items())
        return f"{self.key[1]}({listed})" + (f", {self.key[2]:,} numbers" if self.key[2] > 1 else "")

    def record(self) -> tuple[Any, ...]:
        return "draw", self.key, self.site, self.name, self.line, self.seed, self.asked, self.form, self.value


class Pool:
    """The leader's draws that have found no twin yet."""

    def __init__(self, records: Iterable[Any] = ()) -> None:
        self.waiting: dict[Any, list[Draw]] = {}
        self.size = self._added = self._furthest = 0
        for record in records:
            self.add(record)

    def add(self, record: Any) -> None:
        draw = Draw(*record[1:])
        self.waiting.setdefault(draw.key, []).append(draw)
        self.size += 1
        self._added = draw.position = self._added + 1

    def at(self, key: Any, index: int) -> Draw | None:
        alike = self.waiting.get(key, ())
        return alike[index] if index < len(alike) else None

    def remove(self, draw: Draw) -> None:
        self.waiting[draw.key].remove(draw)
        self.size -= 1
        self._furthest = max(self._furthest, draw.position)

    def first_skipped(self) -> Draw | None:
        """Of the script's own draws that the follower has gone past."""
        left = (draw for alike in self.waiting.values() for draw in alike if draw.position <= self._furthest)
        return min((draw for draw in left if draw.is_own), key=lambda draw: draw.position, default=None)


class Tape(Pool):
    def __init__(self, file: str) -> None:
        super().__init__()
        self._reader = Reader(file)
        self._mark: Any = None
        self._is_at_mark = False
        self.skipped: Draw | None = None
        """Before the last mark."""

    def at(self, key: Any, index: int) -> Draw | None:
        while index >= len(self.waiting.get(key, ())) and not self._is_at_mark and self.size < _MOST_WAITING:
            self._read()
        return super().at(key, index)

    def next_mark(self) -> Any:
        """None if the leader got no further."""
        while not self._is_at_mark:
            self._read()
        return self._mark

    def pass_mark(self) -> Any:
        mark = self.next_mark()
        self._furthest = self._added
        self.skipped = self.first_skipped() if self.size else None
        self.waiting, self.size, self._mark, self._is_at_mark = {}, 0, None, False
        return mark

    def _read(self) -> None:
        record = self._reader.read()
        if record is None or record[0] != "draw":
            self._mark, self._is_at_mark = record, True
        elif self.size < _MOST_WAITING:
            self.add(record)
