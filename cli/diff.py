"""Prints source and changes to it: byte for byte to a program, safe and coloured to a person."""

from __future__ import annotations

import difflib
import hashlib
import os
import re
from collections.abc import Iterator, Sequence

from rl_migrate.cli.streams import INLINE_COMMAND, Stream, Style
from rl_migrate.codemods.report import Change

_STYLES: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan", "\\": "dim"}
# Latin-1 gives each byte one character, so text functions keep the bytes of any encoding.
_BYTES = "latin-1"


def print_diff(changes: Sequence[Change], stream: Stream) -> None:
    if stream.is_terminal or stream.coloured:
        for change in changes:
            stream.line((f"--- {_old_side(change)}", "bold"))
            stream.line((f"+++ {_side('b', change.path)}", "bold"))
            before, after = (data.decode(change.encoding, "replace") for data in (change.before, change.after))
            for line in _hunks(before, after):
                print_diff_line(line, stream)
    else:
        stream.write_bytes(_without_workflow_commands(b"".join(map(patch, changes))))


def print_diff_line(line: str, stream: Stream) -> None:
    stream.line((line.rstrip("\r\n"), _STYLES.get(line[:1], "plain")))


def print_source(source: bytes, encoding: str, stream: Stream) -> None:
    if stream.is_terminal:
        for line in _lines(source.decode(encoding, "replace")):
            stream.line(line.rstrip("\r\n"))
    else:
        stream.write_bytes(source)


def patch(change: Change) -> bytes:
    """The change as `git apply` and `patch -p1` take it."""
    header = f"--- {_quoted(_old_side(change))}\n+++ {_quoted(_side('b', change.path))}\n"
    return "".join([header, *_hunks(change.before.decode(_BYTES), change.after.decode(_BYTES))]).encode(_BYTES)


def _hunks(before: str, after: str) -> Iterator[str]:
    for line in list(difflib.unified_diff(_lines(before), _lines(after)))[2:]:
        yield from (line,) if line.endswith("\n") else (f"{line}\n", "\\ No newline at end of file\n")


def _lines(text: str) -> list[str]:
    """Split as git splits: str.splitlines would also break at a form feed or a lone carriage return."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _old_side(change: Change) -> str:
    return "/dev/null" if change.is_new else _side("a", change.path)


def _side(prefix: str, path: str) -> str:
    return f"{prefix}/{path.lstrip('/')}"


def _quoted(path: str) -> str:
    name = os.fsencode(path).decode(_BYTES)
    escaped = re.sub(r'[^ -~]|["\\]', lambda match: f"\\{ord(match[0]):03o}", name)
    if escaped != name:
        return f'"{escaped}"'
    return f"{name}\t" if " " in name else name


def _without_workflow_commands(diff: bytes) -> bytes:
    """A patch cannot be escaped, so GitHub's runner is told to pause. Patch programs pass over these two lines."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return diff
    text = diff.decode("utf-8", "replace")
    if not (INLINE_COMMAND.search(text) or any(line.lstrip().startswith("::") for line in text.splitlines())):
        return diff
    token = hashlib.sha256(diff).hexdigest().encode()  # No text can hold its own hash.
    return b"::stop-commands::%s\n%s::%s::\n" % (token, diff, token)
