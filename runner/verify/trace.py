"""Reads what the recorder wrote, one record at a time. A trace lives in a temporary folder, for one call."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from packaging.version import Version

from rl_migrate.runner.verify.recorder.files import Reader

Ending = Literal["finished", "stopped", "crashed", "hung"]
Line = tuple[str, int] | None
"""A path within the tree, and a line number."""
Leaf = str | tuple[tuple[int, ...], bool, list[float] | bytes, str | None]
Value = dict[str, Leaf]
"""See recorder/values.py."""

_STRAND_FILES = ("events", "text", "notes", "halted", "ended", "findings", "remarks")
_LONGEST_TEXT = 100_000
_ERROR_BYTES, _ERROR_LINES = 8000, 15


class Event(NamedTuple):
    kind: Literal["step", "update"]
    step: int
    update: int
    line: Line
    number: int
    """Of the env or the optimizer."""
    fields: dict[str, Any]


class Printed(NamedTuple):
    step: int
    update: int
    line: Line
    text: str


class Remark(NamedTuple):
    kind: str
    subject: Any
    line: Line


class Strand(NamedTuple):
    """One thread of one process."""

    process: str
    thread: str

    @property
    def label(self) -> str:
        return ", ".join(part for part in self if part not in ("", "main"))


class Facts(NamedTuple):
    versions: dict[str, str]
    marks: set[str]
    strays: list[str]
    """Modules that were loaded from the other tree."""

    @property
    def env_ids(self) -> list[str]:
        return sorted(mark.removeprefix("id ") for mark in self.marks if mark.startswith("id "))

    @property
    def time_limit(self) -> float:
        """The shortest that a wrapper of gym's kind had."""
        limits = (float(mark.removeprefix("limit ")) for mark in self.marks if mark.startswith("limit "))
        return min(limits, default=math.inf)

    def release(self, library: str) -> Version | None:
        """None if the library was not imported. gymnasium goes on where gym ends."""
        text = self.versions.get(library) or self.versions.get("gymnasium" if library == "gym" else "", "")
        return Version(match[0]) if (match := re.match(r"\d+(\.\d+)?", text)) else None


def count(folder: Path, tally: str) -> int:
    try:
        return (folder / tally).stat().st_size
    except FileNotFoundError:
        return 0


@dataclass(frozen=True)
class Trace:
    folder: Path
    trees: tuple[Path, Path]
    restored: Callable[[str], str]
    """Puts the user's own paths into what the run wrote."""
    ending: Ending
    status: int
    mirror: str = ""
    """See `Request.mirror`."""

    def strands(self) -> set[Strand]:
        found: set[Strand] = set()
        for process in filter(Path.is_dir, (self.folder / "processes").glob("*")):
            with os.scandir(process) as files:  # Each env has a file, and `glob` would hold them all at once.
                named = (file.name.rpartition(".") for file in files)
                found.update(Strand(process.name, thread) for thread, _, suffix in named if suffix in _STRAND_FILES)
        return found

    def is_complete(self, strand: Strand) -> bool:
        """If not, it was killed at a moment of chance, and its length says nothing."""
        if self.ending == "finished" or self.has_halted(strand):
            return True
        # What is missing after a crash is its effect, and no difference of its own.
        has_crashed = self.ending == "crashed" or count(self.folder, "crashes")
        return not has_crashed and self._file(strand, "ended").exists()

    def has_halted(self, strand: Strand) -> bool:
        return self._file(strand, "halted").exists()

    def events(self, strand: Strand) -> Iterator[Event]:
        return (Event(*record) for record in _records(self._file(strand, "events")))

    def findings(self, strand: Strand) -> Iterator[dict[str, Any]]:
        return _records(self._file(strand, "findings"))

    def remarks(self) -> Iterator[Remark]:
        for strand in sorted(self.strands()):
            yield from (Remark(*record) for record in _records(self._file(strand, "remarks")))

    def reasons_to_halt(self) -> set[str]:
        """See recorder/limits.py."""
        return {reason for strand in self.strands() for reason in _records(self._file(strand, "halted"))}

    def printed(self, strand: Strand, suffix: str = "text") -> Iterator[Printed]:
        """Line by line, without the empty ones."""
        begun: Printed | None = None
        for step, update, line, text in _records(self._file(strand, suffix)):
            for index, part in enumerate(re.split(r"[\r\n]", self.restored(text).replace(self.mirror, ""))):
                if begun and (index or len(begun.text) > _LONGEST_TEXT):
                    yield begun
                    begun = None
                if begun:
                    begun = begun._replace(text=begun.text + part)
                elif part.strip():
                    begun = Printed(step, update, line, part)
        if begun and self.is_complete(strand):
            yield begun

    @cached_property
    def facts(self) -> Facts:
        facts = Facts({}, set(), [])
        for file in sorted((self.folder / "processes").glob("*/facts")):
            for versions, marks, strays in _records(file):
                facts.versions.update(versions)
                facts.marks.update(marks)
                facts.strays[:] = facts.strays or strays
        return facts

    def messages(self, tally: str) -> list[str]:
        text = (self.folder / tally).read_text("utf-8") if count(self.folder, tally) else ""
        return self.restored(text).splitlines()

    def executed(self) -> dict[str, set[int]]:
        lines: dict[str, set[int]] = {}
        for message in self.messages("lines"):
            number, _, path = message.partition(" ")
            lines.setdefault(path, set()).add(int(number))
        return lines

    def last_errors(self) -> list[str]:
        with (self.folder / "errors").open("rb") as stream:
            stream.seek(max(0, count(self.folder, "errors") - _ERROR_BYTES))
            lines = self.restored(stream.read().decode("utf-8", "replace")).splitlines()[-_ERROR_LINES:]
        for message in self.messages("raised")[:1]:
            place, kind, text = message.split("\t", 2)
            if not any(kind in line and text in line for line in lines):  # Workers that failed later wrote the rest.
                return [f"{place}: {kind}: {text}"]
            if not any(place.partition(":")[0] in line for line in lines):
                return [f"{place}: ...", *lines]
        return lines

    def _file(self, strand: Strand, suffix: str) -> Path:
        return self.folder / "processes" / strand.process / f"{strand.thread}.{suffix}"


def _records(file: Path) -> Iterator[Any]:
    return iter(Reader(str(file)).read, None)
