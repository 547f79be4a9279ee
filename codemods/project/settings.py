"""Reads `[tool.rl-migrate]`."""

from __future__ import annotations

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options
from rl_migrate.codemods.project.globs import Glob, anchor
from rl_migrate.compat.pins.settings import settings_table

_KEYS = ("from", "to", "select", "ignore", "exclude", "unsafe-fixes", "jobs")


@dataclass(frozen=True)
class Settings:
    options: Options
    """Its exclude globs are absolute, so they mean the same from any root."""
    file: Path | None
    """None if no pyproject.toml has the table."""


def read_settings(root: Path) -> Settings:
    """The table of the nearest pyproject.toml that has one, from `root` up to the top of the repository."""
    try:
        found = settings_table(root.resolve())
    except ValueError as error:
        raise UsageError(str(error)) from error
    return Settings(_options(*found), found[0]) if found else Settings(Options(), None)


def _options(file: Path, table: dict[str, Any]) -> Options:
    def wrong(key: str, expected: str) -> UsageError:
        return UsageError(f"{file}: {key!r} in [tool.rl-migrate] must be {expected}, not {table[key]!r}")

    def strings(key: str) -> tuple[str, ...]:
        items = [table[key]] if isinstance(table.get(key), str) else table.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise wrong(key, "a string or a list of strings")
        return tuple(item.strip() for item in items if item.strip())

    for key in (key for key in table if key not in _KEYS):
        close = difflib.get_close_matches(key.lower(), _KEYS, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"the settings are {', '.join(_KEYS)}"
        raise UsageError(f"{file}: unknown setting {key!r} in [tool.rl-migrate]; {hint}")
    if not isinstance(table.get("unsafe-fixes", False), bool):
        raise wrong("unsafe-fixes", "true or false")
    if type(jobs := table.get("jobs", 1)) is not int or jobs < 1:
        raise wrong("jobs", "a whole number, 1 or more")
    try:
        exclude = tuple(filter(Glob.parse, (anchor(glob, file.parent) for glob in strings("exclude"))))
    except ValueError as error:
        raise wrong("exclude", "globs in gitignore syntax") from error
    select, ignore = (tuple(" ".join(strings(key)).replace(",", " ").split()) for key in ("select", "ignore"))
    return Options(
        source=strings("from"),
        target=strings("to"),
        select=select if "select" in table else None,
        ignore=ignore,
        exclude=exclude,
        unsafe_fixes=table.get("unsafe-fixes"),
        jobs=table.get("jobs"),
    )
