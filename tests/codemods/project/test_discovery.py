import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project import context
from rl_migrate.codemods.project.discovery import discover, find_root

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and FIFOs")


@pytest.fixture(autouse=True)
def top(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


def make(names, contents=None):
    for name, text in {**dict.fromkeys(names.split(), ""), **(contents or {})}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def relative(files, top):
    return " ".join(sorted(file.relative_to(top).as_posix() for file in files))


@pytest.fixture
def targets(top):
    return lambda *paths, exclude=(): relative(discover([Path(path) for path in paths], top, exclude).targets, top)


@pytest.fixture
def context_of(top):
    return lambda path: relative(discover([Path(path)], find_root(Path(path)), ()).context, top)


@pytest.mark.parametrize(
    ("marker", "text"),
    [
        ("pyproject.toml", ""),
        ("setup.py", "from setuptools import setup"),
        ("setup.cfg", ""),
        (".git/HEAD", ""),
        (".git", "gitdir: elsewhere"),
        ("Requirements-dev.txt", ""),
        ("environment.yml", "name: a\ndependencies: []"),
    ],
)
def test_root_is_the_nearest_marked_folder(top, marker, text):
    make("pyproject.toml project/src/pkg/a.py", {f"project/{marker}": text})
    assert find_root(Path("project/src/pkg/a.py")) == find_root(Path("project")) == top / "project"


def test_lookalikes_of_markers_do_not_split_a_project(top):
    make(
        "setup.cfg pkg/__init__.py pkg/requirements.txt",
        {"conf/environment.yaml": "name: CartPole", "utils/setup.py": "def setup(cfg): ..."},
    )
    assert {find_root(Path(name)) for name in ("pkg", "conf", "utils/setup.py")} == {top}


def test_root_without_a_marker(top):
    make("a/pkg/__init__.py a/pkg/sub/__init__.py b/script.py c/__init__.py c/requirements.txt")
    assert find_root(Path("a/pkg/sub/__init__.py")) == top / "a"
    assert find_root(Path("b/script.py")) == top / "b"
    assert find_root(Path("c")) == top / "c"


def test_home_is_no_project_and_its_dotfiles_ignore_nothing(top, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(top))
    make(".git/HEAD requirements.txt code/a.py", {".gitignore": "*.py"})
    root = find_root(Path("code/a.py"))
    assert root == top / "code"
    assert discover([root], root, ()).targets == (root / "a.py",)


@pytest.mark.parametrize("holder", [".venv/lib/site-packages", "unpacked"])
def test_an_installed_package_is_read_with_its_own_distribution_only(top, context_of, holder):
    record = "pkg/__init__.py,sha256=x,1\npkg/a.py,,\nplugin.py,,\nPkg-1.0.dist-info/RECORD,,\n"
    make(
        f"pyproject.toml {holder}/pkg/__init__.py {holder}/pkg/a.py {holder}/plugin.py {holder}/other/__init__.py",
        {f"{holder}/Pkg-1.0.dist-info/RECORD": record, f"{holder}/other-2.dist-info/RECORD": "other/__init__.py,,"},
    )
    assert find_root(Path(holder, "pkg/a.py")) == top / holder
    assert context_of(f"{holder}/pkg/a.py") == f"{holder}/pkg/__init__.py {holder}/pkg/a.py {holder}/plugin.py"


def test_targets_are_sorted_and_unique_and_context_is_python(top):
    make("pyproject.toml b.py a.pyi sub/n.ipynb sub/c.yaml sub/d.yml notes.txt ._b.py")
    found = discover([Path("sub"), Path(), top / "sub/../b.py"], top, ())
    assert found.targets == tuple(top / name for name in ("a.pyi", "b.py", "sub/c.yaml", "sub/d.yml", "sub/n.ipynb"))
    assert relative(found.context, top) == "a.pyi b.py sub/n.ipynb"


def test_one_file_is_read_with_its_project(top):
    make("pyproject.toml a.py pkg/b.py old/c.py out/d.py v/pyvenv.cfg v/e.py", {".gitignore": "out/"})
    found = discover([Path("a.py")], top, ["old"])
    assert found.targets == (top / "a.py",)
    assert relative(found.context, top) == "a.py old/c.py pkg/b.py"


def test_a_file_named_in_an_ignored_package_is_read_with_that_package(context_of):
    make("pyproject.toml out/pkg/__init__.py out/pkg/a.py out/other.py", {".gitignore": "out/"})
    assert context_of("out/pkg/a.py") == "out/pkg/__init__.py out/pkg/a.py"


def test_environments_are_known_by_content_not_by_name(targets):
    make(
        "env/a.py envs/b.py venv/c.py one/pyvenv.cfg one/x.py two/conda-meta/history two/x.py "
        "three/bin/activate_this.py lib/site-packages/x.py node_modules/x.py .ipynb_checkpoints/x.ipynb .tox/x.py"
    )
    assert targets(".") == "env/a.py envs/b.py venv/c.py"


def test_nested_ignore_files_with_negation(targets):
    make(
        ".git/HEAD gen_a.py local.py sub/gen_a.py sub/gen_b.py sub/only.py sub/deep/only.py",
        {".gitignore": "\ufeffgen_*\r\n\\\n", "sub/.gitignore": "!gen_b.py\n/only.py", ".git/info/exclude": "local.py"},
    )
    assert targets(".") == targets("sub") == "sub/deep/only.py sub/gen_b.py"


def test_ignore_files_count_up_to_the_git_root_and_no_further(top):
    make("repo/.git/HEAD repo/p/a.py repo/p/b.py", {".gitignore": "a.py", "repo/.gitignore": "b.py"})
    assert relative(discover([Path("repo/p")], top / "repo/p", ()).targets, top) == "repo/p/a.py"


def test_a_named_path_is_taken_although_ignored(targets):
    make("out/run/a.py out/run/b.py gen.py", {".gitignore": "out/\ngen.py", "out/run/.gitignore": "b.py"})
    assert targets(".") == ""
    assert targets("gen.py", "out") == targets("gen.py", "out/run") == "gen.py out/run/a.py"


@needs_git
def test_a_tracked_file_is_not_ignored(targets):
    make("pkg/env/maze.py pkg/env/scratch.py", {".gitignore": "env/"})
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "add", "-f", "pkg/env/maze.py"], check=True)
    assert targets(".") == "pkg/env/maze.py"


@needs_git
def test_ignoring_agrees_with_git(targets):
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/"]
    make(" ".join(f"{folder}{name}" for folder in folders for name in ("x.py", "y.py")))
    subprocess.run(["git", "init", "-q"], check=True)
    globs = ["*", "*/", "*.py", "a", "a/", "/a", "a/*", "a/**", "**/a", "a/b", "b/*/", "a/**/x.py", "x.py", "/[xy].py"]
    chance = random.Random(0)
    for _ in range(150):
        ignore_files = {
            f"{folder}.gitignore": "\n".join(chance.choice(["", "!"]) + glob for glob in chance.sample(globs, count))
            for folder, count in (("", 3), ("a/", 2))
        }
        make("", ignore_files)
        command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
        listed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        assert targets(".") == " ".join(sorted(name for name in listed if name.endswith(".py"))), ignore_files


@pytest.mark.parametrize("glob", ["old", "old/", "pkg/old", "./pkg/old/", "/pkg/old", "pkg/old/*", "**/old/**", "b.py"])
def test_exclude_also_applies_to_named_files(targets, glob):
    make("pkg/a.py pkg/old/b.py")
    assert targets(".", exclude=[glob]) == targets("pkg/a.py", "pkg/old/b.py", exclude=[glob]) == "pkg/a.py"


def test_exclude_as_typed_from_the_working_directory(top, monkeypatch):
    make("pro[j]/pkg/a.py pro[j]/pkg/old/b.py work/notes.txt")
    root = top / "pro[j]"
    for directory, glob in [(root / "pkg", "old/b.py"), (root / "pkg/old", "../old"), (top, "pro*/pkg/old")]:
        monkeypatch.chdir(directory)
        assert discover([root], root, [glob]).targets == (root / "pkg/a.py",)


def test_exclude_absolute_and_negated(top, targets):
    make("a.py b.py c.py")
    assert targets(".", exclude=[str(top / "a.py")]) == "b.py c.py"
    assert targets(".", exclude=["*.py", "!b.py"]) == "b.py"


def test_exclude_does_not_match_folders_above_the_project(top, targets):
    make("a.py")
    assert targets(".", exclude=[top.name]) == "a.py"


def test_a_script_is_known_by_its_shebang(targets):
    python = dict.fromkeys(["train", "bin/run-1.2", "train.bak", "train~", "build/train"], "#!/usr/bin/env python3\n")
    make("LICENSE gui.pyw", {**python, "launch": "#!/opt/python/bin/bash\n"})
    assert (targets("."), targets("train.bak")) == ("bin/run-1.2 gui.pyw train", "train.bak")


def test_a_script_may_have_a_dot_in_its_name_or_run_on_ipython(targets):
    python = dict.fromkeys(["train.v2", "serve.cgi", "run.in", "train.py.1"], "#!/usr/bin/python3\n")
    make("weights.pt", {**python, "ipy": "#!/usr/bin/env ipython3\n", "run.sh": "#!/bin/sh\n"})
    assert targets(".") == "ipy serve.cgi train.v2"


@pytest.mark.parametrize("name", ["missing.py", "notes.txt", "launch", "notes.txt/a.py"])
def test_a_wrong_path_is_named(targets, name):
    make("notes.txt", {"launch": "#!/bin/sh\npython train.py\n"})
    with pytest.raises(UsageError, match=Path(name).name):
        targets(name)


@posix_only
def test_links_and_fifos_are_passed_over(top, targets):
    make("project/a.py outside/b.py")
    for name, destination in {"out": "../outside", "b.py": "../outside/b.py", "c.py": "a.py", "loop": "."}.items():
        Path("project", name).symlink_to(destination)
    os.mkfifo("project/pipe.py")
    assert targets("project") == "project/a.py"
    assert targets("project/b.py") == "outside/b.py"
    with pytest.raises(UsageError, match=r"pipe\.py"):
        targets("project/pipe.py")


def test_an_unreadable_folder_is_a_problem_unless_excluded(top, monkeypatch):
    make("a.py locked/b.py")
    scandir = os.scandir

    def refuse_locked(folder):
        if Path(folder).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refuse_locked)
    found = discover([top], top, ())
    assert found.targets == (top / "a.py",)
    assert found.problems == ((top / "locked", "the folder cannot be read: Permission denied"),)
    assert discover([top], top, ["locked"]).problems == ()


def test_a_small_unmarked_folder_is_read_without_the_projects_in_it(context_of):
    make("train.py agents/dqn.py clone/.git/HEAD clone/x.py")
    assert context_of("train.py") == "agents/dqn.py train.py"


@pytest.mark.parametrize("limit", ["MOST_UNMARKED_FILES", "MOST_UNMARKED_FOLDERS"])
def test_of_a_huge_unmarked_folder_only_what_is_imported_is_read(context_of, monkeypatch, limit):
    monkeypatch.setattr(context, limit, 2)
    make(
        "deep.py stray.py one/x.py two/x.py",
        {
            "train.py": "import os, util as u\n",
            "util.py": "from agents.dqn import stray",
            "agents/dqn.py": "import deep",
        },
    )
    assert context_of("train.py") == "agents/dqn.py deep.py train.py util.py"
