"""The program as a user runs it, with the real engine."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from rl_migrate.cli.main import main
from rl_migrate.codemods.project.walking import PYTHON_SUFFIXES, YAML_SUFFIXES
from rl_migrate.codemods.rules import all_rules
from rl_migrate.codemods.rules.gates import in_words

OLD = b"import os\r\nfrom typing import List\r\nx: List[int] = []\r\n"
NEW = b"import os\r\nx: list[int] = []\r\n"
BROKEN = b"x = 1\nprint 'old'\n"
PROGRAM = [sys.executable, "-m", "rl_migrate.cli"]


@pytest.fixture(autouse=True)
def file(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "a.py").write_bytes(OLD)
    return tmp_path / "a.py"


@pytest.fixture
def run(capsysbinary, monkeypatch):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main(arguments)
        output = capsysbinary.readouterr()
        return status, output.out, output.err

    return run


def test_a_rewrite_then_nothing_to_do(run, file):
    status, out, err = run(".", "--no-cache")
    assert (status, err, file.read_bytes()) == (0, b"", NEW)
    assert b"Fixed " in out
    status, out, _ = run("--check", ".")
    assert status == 0
    assert b"Nothing to do in 1 file." in out


def test_check_writes_nothing_and_its_advice_works(run, file):
    status, out, _ = run("--check", "--select", "typing", "a.py")
    assert (status, file.read_bytes()) == (1, OLD)
    assert b"a.py:3:4: fix [typing-" in out
    assert run(*shlex.split(out.decode().splitlines()[-1])[1:])[0] == 0
    assert file.read_bytes() == NEW


def test_diff_has_standard_output_to_itself(run, file):
    status, out, err = run("--diff", ".")
    assert (status, file.read_bytes()) == (1, OLD)
    assert out.startswith(b"--- a/a.py\n+++ b/a.py\n")
    assert out.endswith(b"+x: list[int] = []\r\n")
    assert b"Would fix" in err


def test_diff_gives_way_to_a_machine_format(run):
    _, out, err = run("--diff", "--output-format", "json", ".")
    assert json.loads(out)["changed_files"] == ["a.py"]
    assert err.startswith(b"--- a/a.py\n")


def test_sarif_describes_the_rules_of_its_results(run):
    [result] = json.loads(run("--check", "--output-format", "sarif", ".")[1])["runs"]
    assert result["tool"]["driver"]["rules"][result["results"][0]["ruleIndex"]]["shortDescription"]["text"]


@pytest.mark.parametrize(("source", "status", "output"), [(OLD, 0, NEW), (NEW, 0, NEW), (BROKEN, 1, BROKEN)])
@pytest.mark.parametrize("output_format", ["text", "json"])
def test_standard_input(run, source, status, output, output_format):
    assert run("-", "--output-format", output_format, stdin=source)[:2] == (status, output)


def test_check_on_standard_input_prints_no_source(run):
    assert run("--check", "-", stdin=OLD)[:2] == (1, b"")
    assert json.loads(run("--check", "--output-format", "json", "-", stdin=OLD)[1])["findings"][0]["path"] == "<stdin>"


def test_a_file_that_does_not_parse_is_left_and_the_others_go_on(run, file):
    Path("b.py").write_bytes(BROKEN)
    status, out, _ = run(".")
    assert (status, file.read_bytes(), Path("b.py").read_bytes()) == (1, NEW, BROKEN)
    assert re.search(rb"b\.py:2:\d+: manual", out)
    [advice] = re.findall(r"^ +rl-migrate (rules .*?)\r?$", out.decode(), re.M)
    assert run(*advice.split())[0] == 0


def test_a_read_only_file_stops_the_rewrite(run, file):
    for name in "bcdefgh":
        Path(f"{name}.py").write_bytes(OLD)
    Path("b.py").chmod(0o444)
    status, out, err = run(".")
    assert (status, file.read_bytes()) == (2, OLD)
    assert b"Fixed " not in out
    assert b"run it again" in out
    assert re.search(rb"b\.py.*read-only", err)
    assert b"and 2 more: left as it was" in err


def test_settings_apply(run, file):
    Path("pyproject.toml").write_text('[tool.rl-migrate]\nexclude = ["a.py"]\n')
    assert (run("a.py")[0], file.read_bytes()) == (0, OLD)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["a.py", "missing.py"], "missing.py"),
        (["--select", "tpying", "."], "tpying"),
        (["--ignore", "nothing", "."], "nothing"),
        (["--from", "torchrl==banana", "."], "banana"),
        (["--to", "pytohn==3.12", "."], "pytohn"),
        (["rules", "nothing"], "nothing"),
    ],
)
def test_a_wrong_call_is_one_line(run, file, arguments, named):
    status, out, err = run(*arguments)
    assert (status, out, file.read_bytes()) == (2, b"", OLD)
    [line] = err.decode().splitlines()
    assert named in line
    assert "a bug" not in line


def test_every_rule_is_listed_and_explained(run):
    listed = [line.split()[0] for line in run("rules")[1].decode().splitlines()]
    assert listed == sorted(rule.name for rule in all_rules())
    for rule in all_rules():
        status, out, _ = run("rules", rule.name)
        assert status == 0
        assert all(line in out.decode() for line in (in_words(rule.gate), *rule.example.after.splitlines()))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_an_undecodable_name_on_an_ascii_terminal(file):
    file.rename(os.fsdecode(b"\xc3\xa9\xff.py"))
    environment = {**os.environ, "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "1"}
    result = subprocess.run([*PROGRAM, "--check", "."], capture_output=True, env=environment)
    assert (result.returncode, result.stderr) == (1, b"")
    assert rb"\xe9\xff.py:3:4" in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as an invalid argument")
@pytest.mark.parametrize("flag", ["--check", "--diff"])
def test_a_closed_pipe_is_quiet(flag):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        result = subprocess.run([*PROGRAM, flag, "."], stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, b"")


def test_the_pre_commit_hook_passes_exactly_the_supported_files():
    [hook] = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    supported = PYTHON_SUFFIXES + YAML_SUFFIXES
    assert tuple(end for end in (*supported, ".pyx", ".toml") if re.search(hook["files"], f"a{end}")) == supported
