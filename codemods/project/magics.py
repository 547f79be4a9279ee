"""Hiding IPython's own syntax from Python's parser, without moving any byte."""

from __future__ import annotations

import re

from rl_migrate.codemods.project.syntax import Fault, try_parse

_CELL_MAGIC = re.compile(rb"\s*%%(\w+)")
_PYTHON_BODIES = {b"time", b"timeit", b"capture", b"prun", b"debug"}
_ESCAPED = re.compile(rb"\s*(?:[%!?/,;]|[\w.*\[\]]+\?{1,2}\s*$)")
_INTERPOLATED = re.compile(rb"\{[^}]{0,1000}\}|\$\w+")
_CAPTURED = re.compile(rb"\s*[\w.,()\[\]][\w.,()\[\] ]*=\s*(?=[%!])")
_TOKEN = re.compile(rb"""\\.?|'''|"{3}|['"#()\[\]{}]""")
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
    python, number = _Scanner(), 0
    while number < len(lines):
        line = lines[number]
        if python.is_between_statements and _is_magic(line):
            captured = _CAPTURED.match(line)
            keep = captured.end() if captured else len(line) - len(line.lstrip())
            lines[number] = line[:keep] + b"0" + _blanked(line[keep + 1 :])
            while line.rstrip().endswith(b"\\") and number + 1 < len(lines):
                number += 1
                line += lines[number]
                lines[number] = _blanked(lines[number])
            hidden += _INTERPOLATED.findall(line) if line[keep:].startswith((b"!", b"%pip", b"%conda")) else [line]
        else:
            python.read(line)
        number += 1
    return b"".join(lines), b" ".join(hidden)


def _is_magic(line: bytes) -> bool:
    if _ESCAPED.match(line) or _CAPTURED.match(line):
        return True
    return bool(_WITHOUT_PERCENT.match(line)) and isinstance(try_parse(line.strip().decode()), Fault)


class _Scanner:
    """A line inside a string or brackets may start with % or ! and be plain Python."""

    def __init__(self) -> None:
        self.is_between_statements = True
        self._quote, self._depth = b"", 0

    def read(self, line: bytes) -> None:
        line, place, is_continued = line.rstrip(b"\r\n"), 0, False
        while found := _TOKEN.search(line, place):
            token, place = found[0], found.end()
            is_continued = token == b"\\"
            if self._quote:
                if token.startswith(self._quote):
                    place, self._quote = found.start() + len(self._quote), b""
            elif token == b"#":
                break
            elif token.startswith((b"'", b'"')):
                self._quote = token
            elif not token.startswith(b"\\"):
                self._depth = max(self._depth + (1 if token in b"([{" else -1), 0)
        if len(self._quote) == 1 and not is_continued:
            self._quote = b""
        self.is_between_statements = not (self._quote or self._depth or is_continued)


def _blanked(line: bytes) -> bytes:
    content = line.rstrip(b"\r\n")
    return b" " * len(content) + line[len(content) :]
