import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.cli.diff import print_diff, print_source
from rl_migrate.codemods.report import Change

FILES = {
    "plain.py": b"a\nold\nb\n",
    "crlf.py": b"a\r\nold\r\nb\r\n",
    "latin.py": b"# coding: latin-1\n# caf\xe9 \x85\nold\n",
    "bom.py": b"\xef\xbb\xbfold\n",
    "unended.py": b"a\nold",
    "odd_breaks.py": b"a\x0cb\rold\r-- x\n",
    "wide.yaml": "a\nb\n".encode("utf-16") + b"old\0",
    "my code/a b.py": b"old\n",
    "my code/café.py": b"old\n",
    "workflow.py": b'"""\n::error::x\n"""\nold\n',
}
if sys.platform == "linux":
    FILES['caf\udce9 "\\\n.py'] = b"old\n"


def change(name, before, encoding="utf-8"):
    return Change(name, Path(name), before, before.replace(b"old", b"new"), encoding)


@pytest.mark.parametrize("in_actions", ["true", ""])
@pytest.mark.parametrize("command", [["git", "-c", "core.autocrlf=false", "apply"], ["patch", "-p1"]])
def test_a_piped_diff_applies_byte_for_byte(make_stream, monkeypatch, command, in_actions):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    monkeypatch.setenv("GITHUB_ACTIONS", in_actions)
    changes = [change(name, before) for name, before in FILES.items()]
    for each in changes:
        each.file.parent.mkdir(exist_ok=True)
        each.file.write_bytes(each.before)
    stream = make_stream()
    print_diff(changes, stream)
    subprocess.run(command, input=stream.file.buffer.getvalue(), check=True)
    assert [each.file.read_bytes() for each in changes] == [each.after for each in changes]


def test_githubs_runner_is_paused_only_for_a_diff_that_holds_a_command(make_stream, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    risky, harmless = make_stream(), make_stream()
    print_diff([change("a.py", FILES["workflow.py"])], risky)
    print_diff([change("a.py", b"old[::2]\n")], harmless)
    first, *_, last = risky.file.text.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    assert harmless.file.text.startswith("--- a/a.py\n")


def test_a_terminal_gets_colour_and_decoded_harmless_text(make_stream):
    stream = make_stream(terminal=True)
    stream.coloured = True
    print_diff([change("a.py", b"# caf\xe9 \x1b[2J\r\nold\r\n", "latin-1")], stream)
    assert stream.file.text.splitlines()[3:] == [" # café \\x1b[2J", "\x1b[31m-old\x1b[0m", "\x1b[32m+new\x1b[0m"]


@pytest.mark.parametrize(("terminal", "expected"), [(True, "# \\x1b[2J\n"), (False, "# \x1b[2J\r\n")])
def test_source_is_exact_except_on_a_terminal(make_stream, terminal, expected):
    stream = make_stream(terminal)
    print_source(b"# \x1b[2J\r\n", "utf-8", stream)
    assert stream.file.text == expected
