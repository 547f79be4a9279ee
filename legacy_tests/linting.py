"""What ruff's F rules say of whole trees. One call serves all projects below a folder."""

from __future__ import annotations

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from rl_migrate.codemods.project.walking import PYTHON_SUFFIXES

Errors = dict[tuple[str, str], set[str]]
"""The messages by file and rule."""


def round_trip(folder: Path, migrate: Callable[[], object]) -> tuple[list[str], list[str]]:
    """The errors that a migration adds, and the files that a second round of both tools changes."""
    before = _errors(folder)
    migrate()
    added = _added(before, _errors(folder))
    _errors(folder, "--fix")
    first = _sources(folder)
    migrate()
    migrated = _sources(folder)
    _errors(folder, "--fix")
    unsettled = {file for later in (migrated, _sources(folder)) for file in later if later[file] != first.get(file)}
    return added, sorted(unsettled)


def _added(before: Errors, after: Errors) -> list[str]:
    """Only their number counts, since an unused import may be renamed and is then the same error."""
    grown = sorted(key for key in after if len(after[key]) > len(before.get(key, ())))
    return [f"{file}: {code} {each}" for file, code in grown for each in sorted(after[file, code] - before[file, code])]


def _errors(folder: Path, *flags: str) -> Errors:
    options = ["--isolated", "--no-cache", "--no-respect-gitignore", "--exclude", ".rl-migrate", "--exit-zero"]
    command = [sys.executable, "-I", "-m", "ruff", "check", "-q", "--select", "F", "--output-format", "json", *options]
    errors: Errors = defaultdict(set)
    for each in json.loads(subprocess.run([*command, *flags, folder], stdout=subprocess.PIPE, check=True).stdout):
        errors[Path(each["filename"]).relative_to(folder).as_posix(), each["code"]].add(each["message"])
    return errors


def _sources(folder: Path) -> dict[str, bytes]:
    files = (each for each in folder.rglob("*") if each.suffix in PYTHON_SUFFIXES and ".rl-migrate" not in each.parts)
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files if file.is_file()}
