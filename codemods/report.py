"""What a run found and changed."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Kind = Literal["fix", "unsafe", "manual"]
PINS_RULE = "pins"
HELD_BACK = "Held back with what failed"


@dataclass(frozen=True)
class Finding:
    path: str
    """Relative to the working directory where the file is below it, with forward slashes."""
    line: int
    """The line of the file, from 1. In a notebook, too, it is the line of the JSON text."""
    column: int
    """In characters, from 1."""
    rule: str
    kind: Kind
    message: str
    fixed: bool = False
    """Its edit is part of the file's change."""
    cell: int | None = None
    """In a notebook: the cell, from 1, counting cells of every type."""
    cell_line: int | None = None
    differs: bool = False
    """A fix that cannot keep the behaviour exactly. The message says what differs."""
    requires: tuple[str, ...] = ()
    """The lowest releases on which the fix works, such as `numpy>=1.22`."""
    from_todo: bool = False
    """A todo comment keeps it open."""


@dataclass(frozen=True, order=True)
class Unchecked:
    """Ordinary syntax on a value that could not be traced. The rule's change may or may not concern it."""

    path: str
    line: int
    column: int
    rule: str


@dataclass(frozen=True)
class Change:
    path: str
    file: Path
    before: bytes
    after: bytes
    encoding: str = "utf-8"
    is_new: bool = False
    """The run makes the file, and `before` is empty."""


@dataclass(frozen=True)
class VersionChoice:
    package: str
    source: str | None
    """A release such as `0.5.0`, a range such as `0.2.0 to 0.10.1`, or None for Python."""
    source_reason: str | None
    target: str
    target_reason: str
    repeat_with: str | None = None
    """The `--from` value that gives a later run this source, if it rests on code that the run rewrites."""
    folder: str | None = None
    """The subproject that it holds for, or None for the project's root."""


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...]
    """Sorted by path, line and column."""
    changes: tuple[Change, ...]
    versions: tuple[VersionChoice, ...]
    files: int
    """How many files were examined."""
    written: bool = False
    notes: tuple[str, ...] = ()
    """What the user should know about the project as a whole."""
    failures: tuple[str, ...] = ()
    """Failures of the tool itself: a file that could not be written, a rule that crashed."""
    unchecked: tuple[Unchecked, ...] = ()
    """Sorted by path, line and column."""

    @property
    def remaining(self) -> tuple[Finding, ...]:
        """The findings that the changes do not settle."""
        return tuple(finding for finding in self.findings if not finding.fixed)
