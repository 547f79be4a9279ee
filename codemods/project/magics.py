"""Hiding IPython's own syntax from Python's parser, without moving any byte."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from rl_migrate.codemods.project.syntax import Fault, try_parse

# Colab allows comments above a cell magic.
_CELL_MAGIC = re.compile(rb"(?:[ \t]*(?:#[^\r\n]*)?\r?\n)*[ \t]*(?P<line>%%(?P<name>\w+)(?P<arguments>[^\r\n]*))")
_RUNS_CODE = {
    b"time": b"",
    b"timeit": b"nrpv",
    b"prun": b"lsTD",
    b"debug": b"b",
    b"lprun": b"fmuTD",
    b"mprun": b"fT",
    b"memit": b"rti",
    b"snakeviz": b"",
    b"pyinstrument": b"",
}
"""The magics that run a statement or their cell, each with the letters of its options that take a value."""
_PYTHON_BODIES = {*_RUNS_CODE, b"capture"}
_OTHER_LANGUAGES = (
    b"bash sh shell script system sx cmd html js javascript R sql perl ruby julia latex markdown writefile file"
)
_MAGIC_NAME = re.compile(rb"%{0,2}(\w+)[ \t]+")
_WRITTEN_FILE = re.compile(rb"""(?:writefile|file)(\s+-a|\s+--append)?\s+["']?(.+\.py)["']?(\s+-a|\s+--append)?\s*""")
_SUBPROCESS = re.compile(rb"(?:script\s+(?:\S*/)?)?python[\d.]*(?:\s.*)?")
_ESCAPED = re.compile(rb"\s*(?:[%!?/,;]|[\w.*\[\]]+\?{1,2}\s*$)")
_INTERPOLATED = re.compile(rb"\{[^}]{0,1000}\}|\$\w+")
_CAPTURED = re.compile(rb"\s*[\w.,()\[\]][\w.,()\[\] ]*=\s*(?=[%!])")
_TOKEN = re.compile(rb"""\\.?|'''|"{3}|['"#()\[\]{}]""")
_WITHOUT_PERCENT = re.compile(
    rb"\s*(?:pip|conda|mamba|uv|cd|ls|pwd|cat|cp|mv|rm|mkdir|env|run|time|timeit|matplotlib|load_ext|autoreload)"
    rb"[ \t]+(?!-=|/=|if\b|for\b)[\w./~\"'$-]"
)


class Script(NamedTuple):
    """A cell whose Python is not run in the notebook's namespace."""

    file: str | None
    """The module that it writes. None if it runs in a process of its own."""
    appends: bool = False


@dataclass
class Masked:
    code: bytearray
    """The cell, with blanks and placeholders of the same length for all that is not Python."""
    hidden: list[tuple[int, int]] = field(default_factory=list)
    names: list[bytes] = field(default_factory=list)
    """The hidden text that may name a variable."""

    def hide(self, start: int, end: int, placeholder: bytes = b"") -> None:
        self.code[start:end] = placeholder + blanked(self.code[start + len(placeholder) : end])
        self.hidden.append((start, end))


def script_in(cell: bytes) -> Script | None:
    magic = _CELL_MAGIC.match(cell)
    command = magic["line"][2:] if magic else b""
    if written := _WRITTEN_FILE.fullmatch(command):
        return Script(written[2].decode(), bool(written[1] or written[3]))
    return Script(None) if _SUBPROCESS.fullmatch(command) else None


def unknown_magic(cell: bytes) -> str | None:
    """The name of a cell magic that may run its body as Python, in a way that is not known."""
    magic = _CELL_MAGIC.match(cell)
    if magic is None or magic["name"] in (*_PYTHON_BODIES, *_OTHER_LANGUAGES.split()) or script_in(cell):
        return None
    body = cell[magic.end() :]
    return magic["name"].decode() if re.search(rb"\w\(|\bimport ", body) and _parses(body) else None


def mask(cell: bytes) -> Masked:
    masked, end = Masked(bytearray(cell)), 0
    if magic := _CELL_MAGIC.match(cell):
        start, end = magic.span("line")
        if magic["name"] not in _PYTHON_BODIES:
            is_python = script_in(cell) is not None
            masked.hide(start, end if is_python else len(cell))
            masked.names += _INTERPOLATED.findall(magic["line"])
            return masked
        _hide_magic(masked, start, magic["line"], b"")
    python, lines = _Scanner(), iter(cell[end:].splitlines(keepends=True))
    for line in lines:
        if python.is_between_statements and _is_magic(line):
            while line.rstrip().endswith(b"\\") and (more := next(lines, b"")):
                line += more
            captured = _CAPTURED.match(line)
            kept = captured.end() if captured else len(line) - len(line.lstrip())
            _hide_magic(masked, end + kept, line[kept:].rstrip(b"\r\n"), line[:kept])
        else:
            python.read(line)
        end += len(line)
    return masked


def _hide_magic(masked: Masked, start: int, magic: bytes, before: bytes) -> None:
    """`before` is what its line starts with: the indent, and perhaps `name =`."""
    head = magic[: _statement_start(magic)]
    statement, is_captured = magic[len(head) :], bool(before.strip())
    if not statement:
        masked.hide(start, start + len(magic), b"0" if before else b"")
    elif is_captured and head.split()[0] == b"%time" and _parses(b"_ = " + statement):
        masked.hide(start, start + len(head))
    elif _parses(b"0; " + statement):
        masked.hide(start, start + len(head), b"0;")
    elif is_captured:
        masked.hide(start, start + len(magic), b"0")
        head = magic
    else:  # A compound statement must start its line.
        masked.hide(start, start + len(head))
        masked.code[start - len(before) : start + len(head)] = b" " * (len(head) - 1) + b"\n" + before
    masked.names += _INTERPOLATED.findall(head) if head.startswith((b"!", b"%pip", b"%conda")) else [head]


def _statement_start(magic: bytes) -> int:
    """Where the code that a magic runs follows its options. Its length, if there is none."""
    name = _MAGIC_NAME.match(magic)
    if name is None or name[1] not in _RUNS_CODE:
        return len(magic)
    options = re.compile(rb"(?:(?:-[-%s][ \t]*\S+|-[a-zA-Z]+)(?:[ \t]+|$))*" % _RUNS_CODE[name[1]])
    start = found.end() if (found := options.match(magic, name.end())) else name.end()
    is_code = not magic[start:].startswith(b"#") and _parses(magic[start:])
    return start if is_code else len(magic)


def _parses(code: bytes) -> bool:
    return not isinstance(try_parse(code.decode()), Fault)


def _is_magic(line: bytes) -> bool:
    if _ESCAPED.match(line) or _CAPTURED.match(line):
        return True
    return bool(_WITHOUT_PERCENT.match(line)) and not _parses(line.strip())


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


def blanked(text: bytes | bytearray) -> bytes:
    return re.sub(rb"[^\r\n]", b" ", text)
