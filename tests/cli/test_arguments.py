import shlex
import sys

import pytest

from rl_migrate.cli.arguments import Call, parse_rewrite
from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.options import Options


def test_flags_not_given_leave_room_for_settings():
    assert parse_rewrite(["src"]) == Call(("src",), Options())


def test_flags_repeat_and_mix_with_paths():
    call = parse_rewrite(
        shlex.split(
            "a --from gym==0.21 --from=torchrl==0.5 b --to python==3.12 --select 'typing, torchrl' --select gym "
            "--ignore x,y --exclude a,b --unsafe-fixes --jobs 3 --no-cache --output-format json --check c -- --diff"
        )
    )
    options = Options(
        ("gym==0.21", "torchrl==0.5"), ("python==3.12",), ("typing", "torchrl", "gym"), ("x", "y"), ("a,b",), True, 3
    )
    assert call == Call(("a", "b", "c", "--diff"), options, check=True, output_format="json", uses_cache=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no PATH"),
        ([""], "PATH is empty"),
        (["-", "a.py"], "cannot be combined"),
        (["--unsafe", "."], "unknown flag --unsafe; did you mean --unsafe-fixes"),
        (["--chec", "."], "unknown flag --chec; did you mean --check"),
        (["-z", "."], "unknown flag -z; see rl-migrate --help"),
        (["--jobs", "0", "."], "--jobs.*'0'"),
        (["--jobs", "many", "."], "--jobs.*'many'"),
        (["--select", ",", "."], "--select"),
        (["--output-format", "xml", "."], "--output-format.*xml"),
        ([".", "--from"], "--from"),
    ],
)
def test_a_wrong_call_is_named(arguments, message):
    with pytest.raises(UsageError, match=message):
        parse_rewrite(arguments)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX quoting")
def test_the_printed_command_means_the_same_call():
    call = parse_rewrite(["--diff", "--from", "gym>=0.9", "--exclude=-*", "--ignore", "a,b", "--jobs", "2", "it's $x"])
    assert parse_rewrite(shlex.split(call.command_line())[1:]) == call


def test_a_path_is_not_printed_as_a_command_or_flag():
    assert parse_rewrite(["--", "run", "-x.py"]).command_line() == "rl-migrate ./run ./-x.py"


def test_windows_gets_double_quotes(monkeypatch):
    call = parse_rewrite(["--from", "gym>=0.9", "my code\\", "src\\a.py"])
    monkeypatch.setattr(sys, "platform", "win32")
    assert call.command_line() == r'rl-migrate --from "gym>=0.9" "my code\\" src\a.py'
