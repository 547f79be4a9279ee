"""Errors whose message is meant for the user."""

from __future__ import annotations


class UsageError(Exception):
    """A wrong path, version, rule name or setting. The message names it."""


class UnreadableError(Exception):
    """A file that cannot be decoded or parsed. It becomes a finding, and the other files go on."""

    def __init__(self, cause: str, line: int = 1, column: int = 1, cell: tuple[int, int] | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.line = line
        self.column = column
        self.cell = cell
