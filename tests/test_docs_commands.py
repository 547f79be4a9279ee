"""Every command that a page shows. A quick one is run; of a slow one, all that it names must exist."""

import ast
import configparser
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
COMMANDS = ("rules", "undo", "doctor", "run", "verify", "convert")
TOX = configparser.ConfigParser(interpolation=None)
TOX.read(ROOT / "tox.ini", "utf-8")
PROJECT = (ROOT / "pyproject.toml").read_text("utf-8")


def lines_of(page):
    """Those of shell blocks and indented blocks, and the spans of code in the prose."""
    parts = re.split(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), flags=re.M | re.S)
    for prose in parts[::3]:
        yield from re.findall(r"^    (\S.*)", prose, re.M)
        yield from (span.replace("\n", " ") for span in re.findall(r"`([^`]+)`", prose))
    for language, block in zip(parts[1::3], parts[2::3], strict=True):
        if language in ("sh", "console", "text"):
            yield from re.findall(r"^\$ (.*)" if block.startswith("$") else r"^(.+)", block, re.M)


def shown(program, pages=PAGES):
    """The arguments of each call. Two blanks start a remark."""
    lines = (line.partition("  ")[0] for page in pages for line in lines_of(page))
    calls = (call for line in lines for call in re.split(r" && | \| (?=git)", line))
    found = (re.fullmatch(rf"(?:\S*/)?{program} (.+)", call) for call in calls)
    return sorted({match[1] for match in found if match})


def flags_in(words):
    return {flag for word in words[: [*words, "--"].index("--")] for flag in re.findall(r"^[\[(]?(--[\w-]+)", word)}


def after(flag, words):
    return [words[at + 1] for at, word in enumerate(words[:-1]) if word == flag]


@pytest.mark.parametrize("program", ["rl-migrate", "tox", "pip", "pytest", "python"])
def test_the_pages_are_understood(program):
    assert shown(program)


@pytest.mark.parametrize("call", shown("rl-migrate"))
def test_rl_migrate_has_the_flags(call, capsys):
    words = shlex.split(call)
    assert main([*(words[:1] if words[0] in COMMANDS else []), "--help"]) == 0
    assert flags_in(words) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


REWRITES = [call for call in shown("rl-migrate") if call.split()[0] not in COMMANDS and not re.search(r"[A-Z[]", call)]


@pytest.mark.parametrize("call", REWRITES)
def test_a_rewrite_and_its_undo(call, project, capsys):
    words = shlex.split(call)
    folder = project.root / words[-1]
    shutil.copytree(ROOT / "examples/cartpole", folder, dirs_exist_ok=True)
    before = (folder / "search.py").read_bytes()
    if "--diff" in words:
        assert main(words) == 1
        assert "+import gymnasium as gym" in capsys.readouterr().out
    else:
        assert main(words) == 0
        assert b"import gymnasium as gym" in (folder / "search.py").read_bytes()
        assert main(["undo", words[-1]]) == 0
    assert (folder / "search.py").read_bytes() == before


def check_selection(words):
    """Of pytest's arguments."""
    for marker in after("-m", words):
        assert f'"{marker}: ' in PROJECT
    for name in after("-k", words):
        assert any(name in path.name for path in ROOT.glob("legacy_tests/*/*"))
    for path in (word for word in words if "/" in word):
        assert list(ROOT.glob(path))


@pytest.mark.parametrize("call", shown("pytest"))
def test_pytest_has_the_tests(call):
    check_selection(shlex.split(call))


@pytest.mark.parametrize("call", shown("tox"))
def test_tox_has_the_environments(call):
    own, _, for_pytest = call.partition(" -- ")
    flag, *names = own.split()
    known = {
        "-e": {name.removeprefix("testenv:") for name in TOX},
        "-m": {section.get("labels") for section in TOX.values()},
    }
    assert {each for name in names for each in name.split(",")} <= known[flag]
    check_selection(shlex.split(for_pytest))


@pytest.mark.parametrize("call", shown("pip"))
def test_pip_has_the_extras(call):
    assert call.startswith("install ")
    for extra in re.findall(r"\.\[(\w+)\]", call):
        assert f"\n{extra} = [" in PROJECT.partition("[project.optional-dependencies]")[2]


@pytest.mark.parametrize("call", shown("python"))
def test_python_has_the_program_and_its_flags(call):
    words = shlex.split(call)
    place = ROOT / (words[1].removeprefix("rl_migrate.").replace(".", "/") if words[0] == "-m" else words[0])
    code = (place / "__main__.py" if place.is_dir() else place.with_suffix(".py")).read_text("utf-8")
    strings = {node.value for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Constant)}
    assert {"__main__", *flags_in(words)} <= strings


def test_the_catalogue_proposes_nothing_for_the_releases_shown():
    [call] = [call for call in shown("python", [ROOT / "docs/catalogue.md"]) if " propose " in call]
    command = [sys.executable, *shlex.split(call)]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == "Every change has its row.\n"
