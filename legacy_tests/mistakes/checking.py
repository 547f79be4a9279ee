"""Runs `rl-migrate verify` on a program with or without a mistake, and checks the verdict."""

import re
import subprocess
import sys
from pathlib import Path

from legacy_tests.mistakes.planted import MISTAKES, STEPS

PROGRAMS = Path(__file__).with_name("programs")


def planted_source(mistake):
    faithful = (PROGRAMS / mistake.program / "new.py").read_text("utf-8")
    assert faithful.count(mistake.right) == 1
    return faithful.replace(mistake.right, mistake.wrong)


def assert_equal(program, folder, *old_side):
    result = _verify(program, (PROGRAMS / program / "new.py").read_text("utf-8"), folder, old_side)
    assert re.match(f"(identical|equal): .*{STEPS[program]:,} env steps", result.stdout), result.stdout + result.stderr
    assert result.returncode == 0


def assert_found(name, folder, *old_side):
    mistake = MISTAKES[name]
    result = _verify(mistake.program, planted_source(mistake), folder, old_side)
    assert re.match(rf"different: .*{mistake.place}(?!,?\d)", result.stdout), result.stdout + result.stderr
    assert result.returncode == 1


def _verify(program, new_source, folder, old_side):
    for tree, source in (("old", (PROGRAMS / program / "old.py").read_text("utf-8")), ("new", new_source)):
        (folder / tree).mkdir()
        (folder / tree / "setup.cfg").touch()
        (folder / tree / "main.py").write_text(source, "utf-8")
    command = [sys.executable, "-m", "rl_migrate.cli", "verify", "--old", "old", "--new", "new", *old_side]
    return subprocess.run([*command, "--", "main.py"], cwd=folder, capture_output=True, encoding="utf-8")
