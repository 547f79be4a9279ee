"""Hiding IPython's own syntax from Python's parser, without moving any byte."""

from __future__ import annotations

import re

from rl_migrate.codemods.files.syntax import Fault, try_parse

_CELL_MAGIC = re.compile(rb"\s*%%(\w+)")
_PYTHON_BODIES = {b"time", b"timeit", b"capture", b"prun", b"debug"}
_ESCAPED = re.compile(rb"\s*(?:[%!?/,;]|[\w.*\[\]]+\?{1,2}\s*$)")
_INTERPOLATED = re.compile(rb"\{[^}]*\}|\$\w+")
_CAPTURED = re.compile(rb"\s*[\w.,()\[\] ]+=\s*(?=[%!])")
_WITHOUT_PERCENT = re.compile(
    rb"\s*(?:pip|conda|mamba|uv|cd|ls|pwd|cat|cp|mv|rm|mkdir|env|run|time|timeit|matplotlib|load_ext|autoreload)"
    rb"[ \t]+(?!-=|/=|if\b|for\b)[\w./~\"'$-]"
)


def mask(cell: bytes) -> tuple[bytes, bytes]:
    """The cell with placeholders of the same length for its magics and shell lines, and the Python that they hide."""
    lines = cell.splitlines(keepends=True)
    magic = _CELL_MAGIC.match(cell)
    if magic and magic[1] not in _PYTHON_BODIES:
        return b"".join(_blanked(line) for line in lines), b" ".join(_INTERPOLATED.findall(lines[0]))
    hidden: list[bytes] = []
    number, known = -1, 0
    while (found := _next_magic(lines, number + 1, known)) is not None:
        number, line = found, lines[found]
        known = known if line[:1].isspace() else number
        captured = _CAPTURED.match(line)
        keep = captured.end() if captured else len(line) - len(line.lstrip())
        lines[number] = line[:keep] + b"0" + _blanked(line[keep + 1 :])
        while line.rstrip().endswith(b"\\") and number + 1 < len(lines):
            number += 1
            line += lines[number]
            lines[number] = _blanked(lines[number])
        hidden += _INTERPOLATED.findall(line) if line[keep:].startswith((b"!", b"%pip", b"%conda")) else [line]
    return b"".join(lines), b" ".join(hidden)


def _next_magic(lines: list[bytes], start: int, known: int) -> int | None:
    """A statement of the top level starts on the line `known`, so those before it need no second parse."""
    for number in range(start, len(lines)):
        line = lines[number]
        is_bare = _WITHOUT_PERCENT.match(line) and isinstance(try_parse(line.strip().decode()), Fault)
        if (is_bare or _ESCAPED.match(line) or _CAPTURED.match(line)) and _starts_statement(
            b"".join(lines[known:number])
        ):
            return number
    return None


def _starts_statement(before: bytes) -> bool:
    """A line inside a string or brackets may start with % or ! and be plain Python."""
    if before.rstrip(b"\r\n").endswith(b"\\"):
        return False
    fault = try_parse(before.decode())
    return not isinstance(fault, Fault) or not re.search(r"never closed|unterminated|EOF", fault.cause)


def _blanked(line: bytes) -> bytes:
    content = line.rstrip(b"\r\n")
    return b" " * len(content) + line[len(content) :]
