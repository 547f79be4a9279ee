"""Nested keys: a string, or a tuple of nested keys."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

NestedKey: TypeAlias = "str | tuple[NestedKey, ...]"
Keys: TypeAlias = "NestedKey | Iterable[NestedKey]"
Path: TypeAlias = tuple[str, ...]


def ends_with(key: NestedKey, match: str) -> bool:
    """Whether the last part of `key` is `match`."""
    return as_path(key)[-1] == match


def replace_last(key: NestedKey, new_ending: str) -> NestedKey:
    """`key` with another last part. A string stays a string, and a tuple a tuple."""
    path = (*as_path(key)[:-1], *as_path(new_ending))
    return new_ending if isinstance(key, str) else path


def append_last(key: NestedKey, new_suffix: str) -> NestedKey:
    """`key` with text added to its last part. A key of one part comes back as a string."""
    *groups, last = as_path(key)
    return as_key((*groups, last + new_suffix))


def as_path(key: NestedKey) -> Path:
    if isinstance(key, str):
        return (key,)
    if not isinstance(key, tuple) or not key:
        raise TypeError(f"A key is a string or a non-empty tuple of keys, not {key!r}.")
    return tuple(name for part in key for name in as_path(part))


def as_paths(keys: Keys) -> list[Path]:
    """As in TorchRL, a tuple is one nested key and a list is several keys."""
    return [as_path(keys)] if keys and isinstance(keys, str | tuple) else [as_path(key) for key in keys]


def as_key(path: Path) -> NestedKey:
    return path[0] if len(path) == 1 else path
