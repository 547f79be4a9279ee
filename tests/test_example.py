"""The project that the README's first command shows."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.codemods import migrate

EXAMPLE = Path(__file__).parents[1] / "examples/cartpole"
PRINTED_ON_ITS_OLD_STACK = "best returns: [86.0, 91.0, 145.0, 202.0, 500.0]"  # gym 0.23.1, torchrl 0.5.0


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "cartpole")


def test_the_diff_fits_on_a_screen(copy, capsysbinary):
    assert main(["--diff", str(copy)]) == 1
    diff = capsysbinary.readouterr().out.decode().splitlines()
    added = "\n".join(line for line in diff if line.startswith("+"))
    assert len(diff) <= 45
    assert [
        text for text in ("Bounded(low=", "int | None", "terminated or truncated", "+gymnasium") if text not in added
    ] == []


def test_nothing_is_left_to_do(copy):
    assert migrate(copy).remaining == ()


@pytest.mark.stack
def test_it_prints_what_it_printed_before(copy):
    migrate(copy)
    result = subprocess.run([sys.executable, "search.py"], cwd=copy, stdout=subprocess.PIPE, text=True, check=True)
    assert result.stdout.splitlines()[-1] == PRINTED_ON_ITS_OLD_STACK
