"""Migrates a copy of a program, in this process: starting rl-migrate costs more than a small program does."""

from __future__ import annotations

from pathlib import Path

import pytest

from legacy_tests.program import Program
from rl_migrate.cli.main import main


def migrated_copy(program: Program, parent: Path, *flags: str) -> Path:
    """A second run must change nothing."""
    copy = program.copy_into(parent)
    arguments = ["--jobs", "1", *program.flags, *flags, "."]
    first = _migrate(copy, arguments)
    assert _migrate(copy, arguments) == first, "a second run changed something"
    return copy


def _migrate(copy: Path, arguments: list[str]) -> dict[Path, bytes]:
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(copy)
        # What is printed shows with a failure. Status 1 only says that findings remain.
        assert main(arguments) in (0, 1)
    return {file: file.read_bytes() for file in copy.rglob("*") if file.is_file()}
