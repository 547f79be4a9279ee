"""After one migration, each old program prints on the current stack what it printed on its own."""

import importlib.util
import subprocess
import sys

import pytest

from legacy_tests.program import all_programs, output_of

pytestmark = pytest.mark.stack


def migrate(copy, flags):
    command = [sys.executable, "-m", "rl_migrate.cli", "--jobs", "1", *flags, "."]
    # What is printed shows with a failure. Status 1 only says that findings remain.
    assert subprocess.run(command, cwd=copy).returncode in (0, 1)
    return {file: file.read_bytes() for file in copy.rglob("*") if file.is_file()}


def test_gym_is_not_installed():
    assert importlib.util.find_spec("gym") is None


@pytest.mark.parametrize(
    "program", [each for each in all_programs() if each.allows("rewrite")], ids=lambda each: each.folder.name
)
def test_rewrite(program, tmp_path):
    copy = program.copy_into(tmp_path)
    migrated = migrate(copy, program.flags)
    assert migrate(copy, program.flags) == migrated, "a second run changed something"
    code = b"\n".join(data for file, data in migrated.items() if file.suffix == ".py")
    assert [text for text in ("rl_migrate.shims", "import shims", *program.gone) if text.encode() in code] == []
    assert output_of(copy, sys.executable) == program.expected_file.read_text("utf-8").splitlines()
