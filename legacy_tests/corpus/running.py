"""Runs rl-migrate on a copy of a release, and Python on the result."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from legacy_tests.corpus import store
from rl_migrate.codemods.report import Finding


@dataclass(frozen=True)
class Migration:
    original: Path
    folder: Path
    findings: list[Finding]
    """Their lines are those of the original."""
    left: list[Finding]
    """What a second run reports, with the lines of the migrated code."""


def migrate(name: str, scratch: Path, *flags: str) -> Migration:
    original = store.release(name)
    folder = shutil.copytree(original, scratch / name, dirs_exist_ok=True)
    findings, _ = rewrite(name, folder, *flags)
    left, changed_again = rewrite(name, folder, "--check", *flags)
    assert changed_again == [], f"a second run would change {changed_again}"
    return Migration(original, folder, findings, left)


def rewrite(name: str, folder: Path, *flags: str) -> tuple[list[Finding], list[str]]:
    """One run on a copy of the release: its findings, and the files that it changes."""
    if source := store.LISTED["releases"].get(name, {}).get("from"):
        flags = ("--from", source, *flags)
    # -I keeps the release's own folders, such as compat or tests, off the import path.
    command = [sys.executable, "-I", "-m", "rl_migrate.cli", "--output-format", "json", *flags, "."]
    result = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE)
    assert result.returncode in (0, 1), "rl-migrate failed"
    report = json.loads(result.stdout)
    assert report["failures"] == []
    return [Finding(**finding) for finding in report["findings"]], report["changed_files"]


def run_python(*arguments: str | Path, cwd: Path, path: Sequence[Path] = (), python: str = sys.executable) -> str:
    """What it printed. `path` goes in front of the installed packages."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path)), "OMP_NUM_THREADS": "1"}
    result = subprocess.run(
        [python, "-B", *arguments], cwd=cwd, env=environment, stdout=subprocess.PIPE, text=True, timeout=900
    )
    assert result.returncode == 0, result.stdout
    return result.stdout
