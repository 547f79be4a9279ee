"""A file's text as UTF-8, and the way from edits of that text back to the file's own bytes."""

from __future__ import annotations

import ast
import codecs
import io
import itertools
import re
import tokenize
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.reserved import with_stand_ins, without_stand_ins

_BYTE_ORDER_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
WORD = re.compile(r"[^\W\d]\w*")
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_COMMENT_LINE = re.compile(rb"\n[ \t]*#(?![ \t]*type:)[^\r\n'\"{]*(?=[\r\n])")
_NEWLINE = re.compile(rb"\r\n|\r|\n")


class Splice(NamedTuple):
    start: int
    end: int
    text: bytes


class Position(NamedTuple):
    line: int
    column: int
    cell: tuple[int, int] | None = None
    """The cell of a notebook, and the line in it."""


class Hidden(NamedTuple):
    """Text of the file that `code` has blanks for. No edit may change it."""

    start: int
    text: bytes
    error: UnreadableError | None = None
    """For a cell that does not parse."""


def spliced(code: bytes, splices: Sequence[Splice], start: int = 0, end: int | None = None) -> bytes:
    """`code[start:end]` with sorted, disjoint splices made."""
    parts = []
    for splice in splices:
        parts += [code[start : splice.start], splice.text]
        start = splice.end
    return b"".join([*parts, code[start:end]])


class Document:
    """A text file. Every offset counts bytes of `code`, as the columns of `ast` do."""

    def __init__(self, data: bytes, encoding: str = "utf-8") -> None:
        self.mark, self.encoding = next(
            (pair for pair in _BYTE_ORDER_MARKS if data.startswith(pair[0])), (b"", encoding)
        )
        self.data = data
        self.code = _decoded(data[len(self.mark) :], self.encoding).encode()
        self.passed_over = ""
        """Text that runs with the code but is not Python, such as a notebook's magics."""
        self.hidden: list[Hidden] = []

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *itertools.accumulate(map(len, self.code.splitlines(keepends=True)))]

    @cached_property
    def words(self) -> frozenset[str]:
        """All that looks like a name, also in strings, but not on lines that are only a comment."""
        text = _COMMENT_LINE.sub(b" ", b"\n" + self.code) + b" " + self.passed_over.encode(errors="replace")
        runs = frozenset(text.translate(_WORD_BYTES).decode().split())
        return runs if text.isascii() else runs.union(*(WORD.findall(run) for run in runs if not run.isascii()))

    def span(self, node: ast.AST) -> tuple[int, int]:
        at: Any = node
        starts = self.line_starts
        return starts[at.lineno - 1] + at.col_offset, starts[at.end_lineno - 1] + at.end_col_offset

    def line_of(self, offset: int) -> int:
        return max(1, min(bisect_right(self.line_starts, offset), len(self.line_starts) - 1))

    def newline_at(self, offset: int) -> str:
        found = _NEWLINE.search(self.code, offset) or _NEWLINE.search(self.code)
        return found[0].decode() if found else "\n"

    def locate(self, offset: int) -> Position:
        line = self.line_of(offset)
        return Position(line, len(self.code[self.line_starts[line - 1] : offset].decode(errors="ignore")) + 1)

    def part_at(self, offset: int) -> int:
        """Which separately stored part of the file holds the offset. Code does not move between parts."""
        return 0

    def reopened(self, data: bytes) -> Document:
        """The same document after an edit."""
        return type(self)(data, self.encoding)

    def render(self, splices: Sequence[Splice]) -> bytes:
        return self._encoded(self.code.decode(), spliced(self.code, splices).decode())

    def _encoded(self, old: str, new: str) -> bytes:
        if self.mark + old.encode(self.encoding) != self.data:
            raise UnreadableError(f"saving it as {self.encoding} would change other bytes; convert it to UTF-8")
        return self.mark + new.encode(self.encoding)


class _Python(Document):
    def __init__(self, data: bytes, encoding: str) -> None:
        super().__init__(data, encoding)
        self._written, self.code = self.code, with_stand_ins(self.code)

    def render(self, splices: Sequence[Splice]) -> bytes:
        new = without_stand_ins(spliced(self.code, splices), self._written)
        return self._encoded(self._written.decode(), new.decode())


def python_document(data: bytes) -> Document:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnreadableError("it is UTF-16, which Python does not read; save it as UTF-8")
    # Only the cookie is wanted here: bytes that do not decode get a better message, with their line, later.
    head = b"\n".join(data[:4096].removeprefix(codecs.BOM_UTF8).splitlines()[:2])
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(head.decode("ascii", "ignore").encode()).readline)
    except SyntaxError as error:
        raise UnreadableError(error.msg) from None
    except LookupError:  # Python 3.14 decodes the lines that it is given.
        raise UnreadableError("the encoding that it names is not a text encoding") from None
    return _Python(data, encoding)


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        lines = (data[: error.start] + b".").splitlines()
        cause = f"byte 0x{data[error.start]:02x} is not valid {encoding}; save the file as UTF-8"
        raise UnreadableError(cause, len(lines), len(lines[-1])) from None
    except (LookupError, UnicodeError):
        raise UnreadableError(f"{encoding} is not a text encoding") from None
