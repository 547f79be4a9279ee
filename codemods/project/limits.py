"""How large and how deep a file may be. Past a limit it is refused before it costs memory or time."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Sequence
from pathlib import Path

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.compat.pins.limits import MOST_CODE_BYTES, MOST_FILE_BYTES, too_large

MOST_TOKENS = 500_000
"""Words, signs and line ends. Dense code takes a kilobyte of memory for each."""
MOST_LEVELS = 1000
"""Of the syntax tree. Each link of a chain of operators, attributes, calls or `elif`s is one."""
TOO_DEEP = f"it is nested too deeply: the limit is {MOST_LEVELS:,} levels"

_HOLD_DATA = (".ipynb", ".yaml", ".yml")
_TOKEN = re.compile(rb"[\w\x80-\xff]+|([^ \t\r])\1*")


def read_source(file: Path) -> bytes:
    """Raises OSError and UnreadableError."""
    with file.open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        if size > MOST_CODE_BYTES:
            check_size(size, MOST_FILE_BYTES if file.suffix.lower() in _HOLD_DATA else MOST_CODE_BYTES)
        return stream.read()


def check_size(size: int, limit: int = MOST_CODE_BYTES, what: str = "it") -> None:
    if size > limit:
        raise UnreadableError(too_large(size, limit, what))


def check_code(code: bytes) -> None:
    check_size(len(code))
    if len(code) > MOST_TOKENS and (count := _TOKEN.subn(b"", code)[1]) > MOST_TOKENS:
        raise UnreadableError(f"it is too large: {count:,} words and signs, and the limit is {MOST_TOKENS:,}")


def first_line_too_deep(tree: ast.Module, line_starts: Sequence[int]) -> int | None:
    """A level takes a byte or more, so nodes too short to reach the limit are not entered. That is nearly all."""
    level: list[ast.AST] = [tree]
    for room in range(MOST_LEVELS, -1, -1):
        level = [child for node in level for child in ast.iter_child_nodes(node) if _may_fill(child, room, line_starts)]
        if not level:
            return None
    return min((node.lineno for node in level if hasattr(node, "lineno")), default=1)


def _may_fill(node: ast.AST, room: int, line_starts: Sequence[int]) -> bool:
    place = vars(node)
    if "end_lineno" not in place or place.get("decorator_list"):
        return bool(node._fields)
    start = line_starts[place["lineno"] - 1] + place["col_offset"]
    return bool(line_starts[place["end_lineno"] - 1] + place["end_col_offset"] - start >= room)
