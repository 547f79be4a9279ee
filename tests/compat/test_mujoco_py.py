"""Both modes, on a program that was recorded with gym 0.21 and free-mujoco-py 2.1.6, which holds MuJoCo 2.1.0."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.codemods import migrate
from rl_migrate.compat.catalogue import mujoco as rows

pytestmark = [pytest.mark.stack, pytest.mark.newest]
PROGRAM = Path(__file__).with_name("mujoco_py_program")
RUN = ("-m", "rl_migrate.cli", "run")


@pytest.fixture
def folder(tmp_path):
    pytest.importorskip("mujoco")
    return shutil.copytree(PROGRAM, tmp_path / "program")


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True, check=False)


def test_the_rewritten_program_prints_what_it_printed(folder):
    assert list(migrate(folder).remaining) == []
    assert "mujoco_py" not in (folder / "main.py").read_text()
    assert "mujoco-py" not in (folder / "requirements.txt").read_text()
    assert python(folder, "main.py").stdout == (PROGRAM / "expected.txt").read_text()
    assert not migrate(folder, write=False).changes


def test_the_program_prints_it_under_run(folder):
    assert python(folder, *RUN, "main.py").stdout == (PROGRAM / "expected.txt").read_text()


def test_what_has_no_shim_says_what_to_write(folder):
    uses = ["MjViewer(env.sim)", "env.sim.render(8, 8)", "env.model.get_xml()", "mujoco_py.functions"]
    lines = ["import gym, mujoco_py", "from mujoco_py import MjViewer", 'env = gym.make("Hopper-v2")']
    lines += [f"try: {use}\nexcept Exception as error: print(error)" for use in uses]
    (folder / "main.py").write_text("\n".join(lines))
    errors = python(folder, *RUN, "main.py").stdout.splitlines()
    advice = ["launch_passive", "mujoco.Renderer", "mj_saveLastXML", "of the same name"]
    assert [text in error for text, error in zip(advice, errors, strict=True)] == [True] * 4


@pytest.mark.parametrize(("cls", "part"), [("MjModel", "model"), ("MjData", "data")])
def test_no_member_of_today_counts_as_gone(cls, part):
    names = dir(getattr(pytest.importorskip("mujoco"), cls))
    assert [name for name in names for each in rows.members(name) if each.of == part and each.is_gone] == []
