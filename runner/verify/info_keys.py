"""Finds the entries of an env's `info` that a program reads, by the texts with which its code looks things up."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

_KEY = r"""\\?["'](?P<key>[\w./ -]{1,60})\\?["']"""  # A notebook has a backslash before a double quote.
_LOOKUPS = [
    re.compile(rf"\[\s*{_KEY}\s*\](?!\s*=[^=])"),
    re.compile(rf"\.(?:get|pop)\(\s*{_KEY}"),
    re.compile(rf"{_KEY}\s+(?:not\s+)?in\s+(?P<holder>[\w.]+)"),
]
_HOLDER = re.compile(r"(\w+)(?:\[\w+\])?$")
_LARGEST_FILE = 5_000_000


def info_keys(old: Path, new: Path) -> dict[str, bool]:
    """Those that both trees read, each with whether it is read from something called `info`.

    If it is not, the key may be another dictionary's, and it says nothing that only one side's info has it.
    """
    before, after = _read_keys(old), _read_keys(new)
    return {key: before[key] and after[key] for key in before.keys() & after.keys()}


def _read_keys(tree: Path) -> dict[str, bool]:
    keys: dict[str, bool] = {}
    for folder, below, names in os.walk(tree):
        below[:] = [name for name in below if name[0] != "." and name != "site-packages"]
        for file in (Path(folder, name) for name in names if name.endswith((".py", ".ipynb"))):
            with suppress(OSError):
                text = file.read_text("latin-1") if file.is_file() and file.stat().st_size < _LARGEST_FILE else ""
                for match in (match for lookup in _LOOKUPS for match in lookup.finditer(text)):
                    before = _HOLDER.search(text[max(0, match.start() - 40) : match.start()])
                    holder = match.groupdict().get("holder") or (before[1] if before else "")
                    keys[match["key"]] = keys.get(match["key"], False) or "info" in holder.lower()
    return keys
