"""The requirements of each migrated release resolve, and two releases run on what those alone install."""

import functools
import json
import subprocess
import sys
from importlib.metadata import PathDistribution
from pathlib import Path

import pytest
from packaging.version import Version

from legacy_tests.corpus import store
from legacy_tests.corpus.running import migrate, run_python
from rl_migrate.compat import catalogue
from rl_migrate.compat.pins.setup_script import SetupScript

pytestmark = pytest.mark.corpus

SCRIPTS = Path(__file__).with_name("scripts")
# They have no wheel, and no other source distribution is built.
WHEELS = [
    "--only-binary",
    ":all:",
    "--no-binary",
    "gym",
    "--no-binary",
    "antlr4-python3-runtime",
    "--no-binary",
    "moviepy",
]
MOVED = {"benchmarl": "torchrl", "rl4co": "torchrl", "torchrl": "tensordict"}


def uv(*arguments, text=None):
    command = [sys.executable, "-m", "uv", "--no-config", *map(str, arguments)]
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def migrated(tmp_path_factory):
    """The folder and its requirements. A wheel has no dependency file, so it gets one from its metadata first."""

    @functools.cache
    def migrated(name):
        scratch = tmp_path_factory.mktemp("dependencies")
        file = scratch / name / "requirements.txt"
        for metadata in store.release(name).glob("*.dist-info"):
            file.parent.mkdir()
            file.write_text("".join(f"{line}\n" for line in PathDistribution(metadata).requires if "extra" not in line))
        folder = migrate(name, scratch).folder
        if file.exists():
            return folder, file.read_text()
        listed = SetupScript((folder / "setup.py").read_text("utf-8")).strings("install_requires")
        return folder, "\n".join(text for text, _ in listed)

    return migrated


@pytest.mark.parametrize("name", store.LISTED["releases"])
def test_the_requirements_resolve_to_the_target(name, migrated, figure):
    _, requirements = migrated(name)
    for python in ("3.10", "3.12"):
        options = ["--no-header", "--no-annotate", "--python-version", python, *WHEELS]
        locked = dict(line.split("==") for line in uv("pip", "compile", "-", *options, text=requirements).split())
        package = MOVED.get(name, "gymnasium")
        target = catalogue.companions("torchrl", catalogue.releases("torchrl")[-1]) if package == "tensordict" else None
        assert Version(locked[package]).release[:2] >= (target or catalogue.releases(package))[-1].release[:2]
        assert Version(locked["numpy"]).major == 2
    figure(f"{name}: {len(requirements.splitlines())} requirements resolve to {len(locked)} packages")


def installed(requirements, folder):
    uv("venv", "--python", sys.executable, folder)
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    uv("pip", "install", "--python", python, "--requirements", "-", *WHEELS, text=requirements)
    assert "rl-migrate" not in uv("pip", "freeze", "--python", python).replace("_", "-")
    return str(python)


def test_gym_minigrid_runs_on_its_own_requirements(migrated, tmp_path):
    folder, requirements = migrated("gym-minigrid")
    python = installed(requirements, tmp_path / "env")
    printed = run_python(SCRIPTS / "minigrid_episodes.py", "1", cwd=folder, path=[folder], python=python)
    episodes = json.loads(printed.splitlines()[-1])
    assert len(episodes) == 71 and episodes["MiniGrid-Empty-5x5-v0"][0]["ended"]


def test_ma_gym_runs_on_its_own_requirements(migrated, tmp_path):
    folder, requirements = migrated("ma-gym")
    python = installed(requirements, tmp_path / "env")
    assert 0 < int(run_python(SCRIPTS / "ma_gym_episode.py", cwd=folder, path=[folder], python=python)) <= 100
