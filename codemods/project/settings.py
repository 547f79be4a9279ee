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
    return Settings(_Table(found[1], found[0]).options(), found[0]) if found else Settings(Options(), None)


@dataclass(frozen=True)
class _Table:
    values: dict[str, Any]
    file: Path

    def options(self) -> Options:
        self._check_keys()
        unsafe_fixes, jobs = self.values.get("unsafe-fixes"), self.values.get("jobs")
        if unsafe_fixes is not None and not isinstance(unsafe_fixes, bool):
            raise self._wrong("unsafe-fixes", "true or false")
        if jobs is not None and (type(jobs) is not int or jobs < 1):
            raise self._wrong("jobs", "a whole number, 1 or more")
        return Options(
            source=self._strings("from"),
            target=self._strings("to"),
            select=self._rule_names("select") if "select" in self.values else None,
            ignore=self._rule_names("ignore"),
            exclude=self._globs("exclude"),
            unsafe_fixes=unsafe_fixes,
            jobs=jobs,
        )

    def _check_keys(self) -> None:
        for key in self.values:
            if key not in _KEYS:
                close = difflib.get_close_matches(key.lower(), _KEYS, n=1)
                hint = f"did you mean {close[0]!r}?" if close else f"the settings are {', '.join(_KEYS)}"
                raise UsageError(f"{self.file}: unknown setting {key!r} in [tool.rl-migrate]; {hint}")

    def _strings(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key, [])
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise self._wrong(key, "a string or a list of strings")
        return tuple(item.strip() for item in items if item.strip())

    def _rule_names(self, key: str) -> tuple[str, ...]:
        return tuple(name for item in self._strings(key) for name in item.replace(",", " ").split())

    def _globs(self, key: str) -> tuple[str, ...]:
        globs = tuple(anchor(glob, self.file.parent) for glob in self._strings(key))
        try:
            return tuple(filter(Glob.parse, globs))
        except ValueError as error:
            raise self._wrong(key, "globs in gitignore syntax") from error

    def _wrong(self, key: str, expected: str) -> UsageError:
        return UsageError(f"{self.file}: {key!r} in [tool.rl-migrate] must be {expected}, not {self.values[key]!r}")
