import importlib.metadata
import os
import platform
import sys
import venv
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.cli.stack import Installed
from rl_migrate.cli.stack_problems import problems


@pytest.fixture
def python(tmp_path):
    """An interpreter with no packages."""
    venv.create(tmp_path / "empty", symlinks=os.name != "nt")
    return str(tmp_path / "empty" / ("Scripts" if os.name == "nt" else "bin") / "python")


def stack_of(*pins, **others):
    pinned = {name: Installed("here", version) for name, _, version in (pin.partition("==") for pin in pins)}
    return {"python": Installed("here", "3.11.7"), **pinned, **others}


def test_an_empty_stack_and_a_projects_own_gym(python, capsys, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    Path("gym.py").write_text("open('ran', 'w')")
    assert main(["doctor", "--python", python]) == 0
    out = capsys.readouterr().out
    assert (out.count("not installed"), Path("ran").exists()) == (6, False)
    assert platform.python_version() in out
    assert out.endswith("No known problems.\n")


def test_broken_installs_are_reported_and_the_rest_still_examined(python, capsys, monkeypatch, tmp_path):
    broken = {
        "numpy": "import os; os._exit(7)",
        "tensordict": "raise SystemExit('\\x1b[2Jgone\\nmore')",
        "gymnasium": "import pkg_resources",
        "gym": "print('noise'); __version__ = '0.26.2'",
    }
    (tmp_path / "site").mkdir()
    for name, code in broken.items():
        (tmp_path / "site" / f"{name}.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert main(["doctor", "--python", python]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert "problem: numpy cannot be imported: the interpreter exited with status 7" in lines
    assert r"problem: tensordict cannot be imported: SystemExit: \x1b[2Jgone" in lines
    assert '   cure: pip install "setuptools<70"' in lines
    assert ("gym         0.26.2" in lines, "noise" in lines, lines[-1]) == (True, False, "3 known problems.")


def test_an_interpreter_that_is_not_there(capsys):
    assert main(["doctor", "--python", "./nothing"]) == 2
    assert "cannot run ./nothing" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("pins", "cure"),
    [
        ("gym==0.26.2 numpy==2.0.0rc1", "numpy<2"),
        ("gym==0.21.0 numpy==2.2.6", "numpy<2"),
        ("gymnasium==0.29.1 numpy==2.2.6", "gymnasium>=1.1"),
        ("torchrl==0.15.0 gymnasium==1.0.0", "gymnasium>=1.1"),
        ("torchrl==0.7.2 gymnasium==1.1.1", "gymnasium<1"),
        ("torchrl==0.5.0 gymnasium==1.1.1", "gymnasium<1"),
        ("torchrl==0.5.0 tensordict==0.15.7", "tensordict==0.5.0"),
    ],
)
def test_a_bad_pair(pins, cure):
    (problem,) = problems(stack_of(*pins.split()))
    assert cure in problem.cure
    assert [pin for pin in pins.split() if not all(part in problem.what for part in pin.split("=="))] == []


@pytest.mark.parametrize(
    "pins",
    [
        "gym==0.21.0 numpy==1.23.5",
        "torchrl==0.0.2a0 torch==1.12.1 gym==0.25.2 numpy==1.23.5",
        "torchrl==0.0.3 tensordict==0.0.1b0 gym==0.26.2",
        "torchrl==0.5.0 tensordict==0.5.0 gymnasium==0.29.1 numpy==1.26.4",
        "torchrl==0.15.0 tensordict==0.15.7 gymnasium==1.4.0 numpy==2.4.6",
        "torchrl==0.99.0 tensordict==0.99.0",
        "torchrl==2025.8.8 tensordict==2025.8.8 gym==unknown numpy==2.4.6",
    ],
)
def test_a_sound_stack(pins):
    assert problems(stack_of(*pins.split())) == []


def test_what_a_library_itself_requires():
    requires = [
        "torch (>=2.3.0)",
        "tensordict>=0.15,<0.16",
        "numpy<2; extra == 'old'",
        "gym<0.1; python_version < '3.11'",
    ]
    torchrl = Installed("here", "0.15.0", requires)
    (problem,) = problems(
        stack_of("torch==2.3.0a0+git1", "tensordict==0.8.3", "numpy==1.26", "gym==0.26", torchrl=torchrl)
    )
    assert problem.cure == 'pip install "tensordict<0.16,>=0.15"'


@pytest.mark.stack
def test_the_real_stack(capsys):
    pytest.importorskip("torchrl")
    try:
        import torchrl._torchrl  # noqa: F401
    except ImportError:
        loads = False
    else:
        loads = True
    assert main(["doctor"]) == (0 if loads else 1)
    out = capsys.readouterr().out
    assert f"torchrl     {importlib.metadata.version('torchrl')}" in out
    assert sys.executable in out
    assert ("C++ extension" in out, '"torch==' in out) == (not loads, not loads)


def test_a_release_beyond_the_catalogue_is_named_and_is_no_problem(python, capsys, monkeypatch, tmp_path):
    (tmp_path / "site").mkdir()
    for name, version in {"numpy": "2.99.0rc1", "tensordict": "2026.12.1", "gymnasium": "1.4.9"}.items():
        (tmp_path / "site" / f"{name}.py").write_text(f"__version__ = {version!r}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert main(["doctor", "--python", python]) == 0
    (note,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("note: "))
    assert note.startswith(
        "note: The installed numpy 2.99.0 is newer than numpy 2.6, the newest that rl-migrate knows."
    )
