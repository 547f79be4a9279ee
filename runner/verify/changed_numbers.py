"""Finds the numbers that an edit has replaced. A buffer's size may only tell long after a run's last step."""

from __future__ import annotations

import ast
import io
import tokenize
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple, TypeVar

from rl_migrate.runner.verify.tree_diff import script_of

T = TypeVar("T")

_LARGEST_POSITION = 5
_CODE = (tokenize.NAME, tokenize.NUMBER, tokenize.OP, tokenize.STRING)


class ChangedNumber(NamedTuple):
    old: str
    new: str
    line: tuple[str, int]
    """On the new side."""


def changed_numbers(old_tree: Path, new_tree: Path, paths: Iterable[str]) -> Iterator[ChangedNumber]:
    for path in sorted(paths):
        try:
            old, new = (_lines(tree / path) for tree in (old_tree, new_tree))
        except (OSError, SyntaxError, ValueError, tokenize.TokenError):
            continue
        for before, after in _replaced(old, new, list(map(_text, old)), list(map(_text, new))):
            old_tokens, new_tokens = ([token for line in side for token in line] for side in (before, after))
            words = [[token.string for token in side] for side in (old_tokens, new_tokens)]
            for first, second in _replaced(old_tokens, new_tokens, words[0], words[1]):
                if len(first) == len(second) == 1 and _is_other_setting(first[0], second[0]):
                    yield ChangedNumber(first[0].string, second[0].string, (path, second[0].start[0]))


def _lines(file: Path) -> list[list[tokenize.TokenInfo]]:
    data = file.read_bytes()
    data = script_of(data).cells.text.encode() if file.suffix.lower() == ".ipynb" else data
    lines: dict[int, list[tokenize.TokenInfo]] = {}
    for token in tokenize.tokenize(io.BytesIO(data).readline):
        if token.type in _CODE:
            lines.setdefault(token.start[0], []).append(token)
    return list(lines.values())


def _text(line: list[tokenize.TokenInfo]) -> str:
    return " ".join(token.string for token in line)


def _replaced(
    old: list[T], new: list[T], old_keys: list[str], new_keys: list[str]
) -> Iterator[tuple[list[T], list[T]]]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old_keys, new_keys, False).get_opcodes():
        if kind == "replace":
            yield old[start:end], new[new_start:new_end]


def _is_other_setting(old: tokenize.TokenInfo, new: tokenize.TokenInfo) -> bool:
    """A migration does move positions in a tuple, and counts that a library now takes from another start."""
    if not old.type == new.type == tokenize.NUMBER:
        return False
    before, after = ast.literal_eval(old.string), ast.literal_eval(new.string)
    if isinstance(before, int) and isinstance(after, int):
        return abs(before - after) > 1 and max(before, after) > _LARGEST_POSITION
    return bool(before != after)
