"""Where the members of a valid JSON text stand, so that one can change and the rest keep their bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:]*")


class Member(NamedTuple):
    key: str | None
    value: Any
    start: int
    end: int


def members(text: str, start: int) -> Iterator[Member]:
    """The members of the object or array that opens at `start`."""
    is_object = text[start] == "{"
    position = _skip(text, start + 1)
    while text[position] not in "]}":
        key = None
        if is_object:
            key, position = _DECODER.raw_decode(text, position)
            position = _skip(text, position)
        value, end = _DECODER.raw_decode(text, position)
        yield Member(key, value, position, end)
        position = _skip(text, end)


def member_named(text: str, start: int, key: str) -> Member | None:
    return {member.key: member for member in members(text, start)}.get(key)


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position
