"""Installed as a user would install it: in a new environment outside the checkout, without torch."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]
SOURCE_FOLDERS = ("cli", "codemods", "compat", "runner", "shims")
OLD = "from torchrl.data import CompositeSpec\n\nspec = CompositeSpec()\n"


@pytest.fixture
def run(tmp_path):
    """Runs a program of a new virtual environment."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(program, *arguments, status=0):
        command = [programs / program, *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    return run


def check_it_works(run, folder):
    assert "torch" not in run("pip", "list", "--format", "freeze")
    (folder / "project").mkdir()
    (folder / "project/old.py").write_text(OLD)
    assert "+spec = Composite()" in run("rl-migrate", "--diff", "project", status=1).splitlines()
    assert (folder / "project/old.py").read_text() == OLD


def test_from_a_wheel(run, tmp_path):
    # Built from a copy, since setuptools takes in whatever an earlier build left in build/.
    source = tmp_path / "source"
    for folder in SOURCE_FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    files = {f"rl_migrate/{file.relative_to(source).as_posix()}" for file in source.rglob("*") if file.is_file()}
    for name in ("LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, source)
    run("pip", "wheel", "--no-deps", "--wheel-dir", "dist", source)
    [wheel] = (tmp_path / "dist").iterdir()
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files
    shutil.rmtree(source)
    run("pip", "install", wheel)
    check_it_works(run, tmp_path)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the tree is no git checkout")
@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_from_a_git_url(run, tmp_path):
    run("pip", "install", f"git+{ROOT.as_uri()}")
    check_it_works(run, tmp_path)
