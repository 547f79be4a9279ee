"""After one migration, each old program prints on the current stack what it printed on its own."""

import importlib.util
import re
from pathlib import Path

import pytest

from legacy_tests.migration import migrated_copy
from legacy_tests.program import all_programs
from rl_migrate.codemods import migrate

pytestmark = [pytest.mark.stack, pytest.mark.newest]
STORED_DATA = re.compile(
    rb"from rl_migrate\.compat import (converted|load|load_state_dict|load, load_state_dict)"
    rb"|import rl_migrate\.compat|\s*rl_migrate\.compat\.load_state_dict\(.*"
)


def test_gym_is_not_installed():
    assert importlib.util.find_spec("gym") is None


@pytest.mark.parametrize(
    "program", [each for each in all_programs() if each.allows("rewrite")], ids=lambda each: each.name
)
def test_rewrite(program, tmp_path, run_python):
    copy = migrated_copy(program, tmp_path)
    code = b"\n".join(file.read_bytes() for file in copy.rglob("*.py"))
    assert [text for text in ("import shims", *program.gone) if text.encode() in code] == []
    assert [line for line in re.findall(rb".*\brl_migrate\b.*", code) if not STORED_DATA.fullmatch(line)] == []
    if program.reported:
        places = [(Path(each.path), each.line) for each in migrate(copy, write=False).remaining]
        lines = "\n".join(file.read_text("utf-8").splitlines()[line - 1] for file, line in places)
        assert [text for text in program.reported if text not in lines] == []
    else:
        assert run_python(copy, "main.py") == program.expected


@pytest.mark.parametrize(
    "program",
    [each for each in all_programs() if each.allows("extension") and not each.allows("rewrite")],
    ids=lambda each: each.name,
)
def test_rewrite_with_the_cpp_extension(program, tmp_path, run_python):
    pytest.importorskip("torchrl._torchrl", exc_type=ImportError)
    assert run_python(migrated_copy(program, tmp_path), "main.py") == program.expected
