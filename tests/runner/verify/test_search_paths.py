"""Each side imports its own copy of the project, and its own libraries."""

import json
import sys
import venv
from pathlib import Path

import pytest

from rl_migrate.runner.verify.isolation.overlays import Overlays

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="names a POSIX environment's folders")
SCRIPT = "import agent, walk\nwalk.play(3, lambda step: agent.SPEED)\nassert agent.TREE == open('tree').read()\n"
# What setuptools installs for a package that it cannot serve by a path.
EDITABLE_FINDER = """\
import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {origin!r}) if name == "agent" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def old_python(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    return str(tmp_path / "env/bin/python")


@pytest.fixture
def old_site(old_python, tmp_path):
    return next(tmp_path.glob("env/lib/python*/site-packages"))


def write(trees, folder, script=SCRIPT):
    trees.write(script)
    for tree in ("old", "new"):
        Path(tree, folder, "agent").mkdir(parents=True)
        Path(tree, folder, "agent/__init__.py").write_text(f"SPEED, TREE = 1.0, {tree!r}\n")
        Path(tree, "tree").write_text(tree)
    return trees


@pytest.mark.parametrize("entry", ["lib", "new/lib", "{}/new/lib", "{}/old/lib"])
def test_an_entry_in_a_tree_means_the_sides_own(trees, monkeypatch, tmp_path, entry):
    monkeypatch.setenv("PYTHONPATH", entry.format(tmp_path))
    assert write(trees, "lib").verify().status == 0


@pytest.mark.parametrize("python", ["old", None])
def test_a_src_layout_needs_no_install(trees, old_python, python):
    assert write(trees, "src").verify(python=python and old_python).status == 0


@pytest.mark.parametrize("in_copies", [False, True])
@pytest.mark.parametrize("install", ["path", "finder", "copy"])
def test_an_install_of_the_new_tree_in_the_old_python(
    trees, old_python, old_site, tmp_path, monkeypatch, install, in_copies
):
    folder = "src" if install == "copy" else "lib"
    write(trees, folder, "import sys\nsys.prefix.endswith('/env') or sys.path.append('lib')\n" + SCRIPT)
    if install == "path":
        (old_site / "agent.pth").write_text(f"{tmp_path}/new/lib\n")
    elif install == "finder":
        (old_site / "agent.pth").write_text("import editable\n")
        (old_site / "editable.py").write_text(EDITABLE_FINDER.format(origin=f"{tmp_path}/new/lib/agent/__init__.py"))
    else:
        (old_site / "agent").mkdir(), (old_site / "agent-1.dist-info").mkdir()
        (old_site / "agent/__init__.py").write_text("SPEED, TREE = 1.0, 'installed'")
        (old_site / "agent-1.dist-info/RECORD").write_text("agent/__init__.py,,\n")
        (old_site / "agent-1.dist-info/direct_url.json").write_text(json.dumps({"url": (tmp_path / "new").as_uri()}))
    if in_copies:
        monkeypatch.setattr(Overlays, "is_possible", lambda self: False)
    assert trees.verify(python=old_python).status == 0


def test_a_folder_that_the_script_names_itself(trees, tmp_path):
    assert write(trees, "lib", f"import sys\nsys.path.append('{tmp_path}/new/lib')\n{SCRIPT}").verify().status == 0


def test_a_library_keeps_its_name_against_a_folder_of_the_project(trees, old_python, old_site):
    (old_site / "agent.py").write_text("SPEED, TREE = 1.0, 'a library'")
    assert "AssertionError" in write(trees, "src").verify(python=old_python).output


def test_the_new_sides_libraries_do_not_reach_the_old_python(trees, old_python, tmp_path, monkeypatch):
    for folder in ("site-packages", "target", "shared", "old_only"):
        Path(folder).mkdir()
        Path(folder, f"in_{folder[:3]}.py").touch()
    Path("target/thing-1.dist-info").mkdir()
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}/site-packages:target:{tmp_path}/shared")
    script = """
        import importlib.util, os, shutil, sys, walk
        walk.play(3)
        found = [name for name in ("in_sit", "in_tar", "in_sha", "in_old") if importlib.util.find_spec(name)]
        assert found == ["in_sha", "in_old"] and shutil.which("python") == sys.executable
    """
    trees.write(
        script, ('"in_sha", "in_old"] and shutil.which("python") == sys.executable', '"in_sit", "in_tar", "in_sha"]')
    )
    assert trees.verify("--old-pythonpath", "old_only", python=old_python).status == 0
    assert f"The libraries in {tmp_path}/target are on the new side's PYTHONPATH alone" in trees.output
