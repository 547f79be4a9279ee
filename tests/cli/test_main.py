import re
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.cli import main as entry
from rl_migrate.cli.main import main


@pytest.mark.parametrize(("flag", "opening"), [("--help", "usage: rl-migrate"), ("--version", "rl-migrate ")])
def test_help_and_version_load_nothing_heavy(flag, opening):
    program = (
        "import sys; from rl_migrate.cli.main import main; assert not main(); print(*sys.modules, file=sys.stderr)"
    )
    result = subprocess.run([sys.executable, "-c", program, flag], capture_output=True, text=True, check=True)
    assert result.stdout.startswith(opening)
    assert not {"libcst", "torch", "rich", "rl_migrate.codemods.engine.run"} & set(result.stderr.split())


def test_the_manual_names_every_flag(capsys):
    main(["--help"])
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text(encoding="utf-8")
    assert set(re.findall(r"--[\w-]+", capsys.readouterr().out)) == set(re.findall(r"^\| `(--[\w-]+)", manual, re.M))


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyError("x\ny"), 2, r"rl-migrate: error: a bug in .*KeyError: 'x\\ny' \(test_main.py, line \d+\)\n"),
        (OSError(28, "No space left"), 2, r"rl-migrate: error: .*No space left\n"),
        (KeyboardInterrupt(), 130, r"rl-migrate: error: interrupted\n"),
        (BrokenPipeError(), 2, ""),
    ],
)
def test_no_exception_gets_out(capsys, monkeypatch, error, status, message):
    def fail(arguments):
        raise error

    monkeypatch.setattr(entry, "parse_rewrite", fail)
    assert main(["."]) == status
    output = capsys.readouterr()
    assert output.out == ""
    assert re.fullmatch(message, output.err)
