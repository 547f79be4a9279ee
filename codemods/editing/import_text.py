"""The text of one import statement, after names have been changed, removed or added."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from rl_migrate.codemods.editing.edits import Import
from rl_migrate.codemods.editing.reshaping import parse_listing

_LINE_LENGTH = 88
_Order = Callable[[str], tuple[int, str]]


def _by_kind(text: str) -> tuple[int, str]:
    """isort's default: constants, classes, then functions."""
    name = text.split()[0]
    return 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2, text.lower()


_ORDERS: tuple[_Order, ...] = (_by_kind, lambda text: (0, text.lower()), lambda text: (0, text))


def _entry(wanted: Import) -> str:
    return (wanted.name or wanted.module) + (f" as {wanted.asname}" if wanted.asname else "")


def new_statement(imports: Sequence[Import], indent: str, newline: str) -> str:
    """One statement for imports from one module."""
    if imports[0].name is None:
        return f"import {_entry(imports[0])}"
    entries = sorted(map(_entry, imports), key=_by_kind)
    return _fitted(f"from {imports[0].module} import ", entries, indent, newline, _LINE_LENGTH)


def edited_statement(
    text: str, kept: Sequence[Import | None], added: Sequence[Import], indent: str, newline: str
) -> str:
    """`kept` says what becomes of each name. A statement that was in order stays in order."""
    listing = parse_listing(text)
    before = [item.text for item in listing.items]
    order = next((key for key in _ORDERS if all(key(a) <= key(b) for a, b in itertools.pairwise(before))), None)
    for wanted in added:
        listing.insert(len(listing.items), _entry(wanted))
    for position, each in reversed(list(enumerate(kept))):
        if each is None:
            listing.remove(position)
        else:
            listing.items[position].text = _entry(each)
    first = next(each for each in (*kept, *added) if each)
    if first.name is not None and listing.opening.split()[1] != first.module:
        listing.opening = listing.opening.replace(f" {listing.opening.split()[1]}", f" {first.module}", 1)
    entries = [item.text for item in listing.items]
    if order and not listing.has_comments:
        entries.sort(key=order)
        for item, entry in zip(listing.items, entries, strict=True):
            item.text = entry
    if first.name is None or "\n" in text or listing.closing:
        return str(listing)
    limit = _LINE_LENGTH if len(indent + text) <= _LINE_LENGTH else None
    return _fitted(listing.opening, entries, indent, newline, limit, str(listing))


def _fitted(opening: str, entries: list[str], indent: str, newline: str, limit: int | None, line: str = "") -> str:
    line = line or opening + ", ".join(entries)
    if limit is None or len(indent + line) <= limit:
        return line
    step = "\t" if "\t" in indent else "    "
    return newline.join([f"{opening}(", *(f"{indent}{step}{entry}," for entry in entries), f"{indent})"])
