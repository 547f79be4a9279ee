"""Where the old tree comes from: a git revision, or the journal of the last rewrite."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.codemods.report import Change
from rl_migrate.codemods.writing.journal import Journal, Record
from rl_migrate.runner.launching import Program
from rl_migrate.runner.verify import earlier_tree
from rl_migrate.runner.verify.isolation.overlays import Overlays
from rl_migrate.runner.verify.preparation import OldCode, prepare
from rl_migrate.runner.verify.verification import Request

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links")
PLAY = "import walk\nwalk.play(3, lambda step: 1.0)\n"


@pytest.fixture
def project(trees, tmp_path, monkeypatch):
    trees.write(PLAY)
    shutil.rmtree("old")
    monkeypatch.chdir("new")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    return Path.cwd()


@pytest.fixture
def verify(capsys):
    def call(*words):
        status = main(["verify", "--old-python", sys.executable, *words])
        output = "".join(capsys.readouterr())
        print(output, file=sys.stderr)
        return status, output

    return call


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def git(*words, cwd="."):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "protocol.file.allow=always"]
    subprocess.run(["git", *identity, *words], cwd=cwd, check=True, capture_output=True)


def commit(cwd="."):
    for words in (["init"], ["add", "-A"], ["commit", "-m", "state"]):
        git(*words, cwd=cwd)


def rewrite(files, home=".", run=None):
    """As a run of the codemods leaves the files and the journal."""
    journal = Journal(Path(home).resolve())
    for name in files:
        Path(name).touch()
    changes = [
        Change(name, Path(name).resolve(), Path(name).read_bytes(), text.encode()) for name, text in files.items()
    ]
    write(files)
    journal.prepare()
    journal.begin(Record(run, changes))
    journal.finish()
    return journal


def state(folder):
    statuses = {path: path.lstat() for path in folder.rglob("*")}
    return {path: (found.st_ino, found.st_size, found.st_ctime_ns) for path, found in statuses.items()}


def old_files(*old_code):
    with prepare(Request(Path(), Path(), Program("main.py")), OldCode(*old_code)) as prepared:
        tree = prepared.request.old
        paths = (path for path in tree.rglob("*") if ".git" not in path.parts)
        return {str(path.relative_to(tree)): path.is_file() and path.read_text() for path in paths}, prepared


@needs_git
@pytest.mark.parametrize("in_copies", [False, True])
def test_a_revision_runs_beside_untracked_data_and_nothing_of_the_users_changes(
    project, verify, monkeypatch, in_copies
):
    if in_copies:
        monkeypatch.setattr(Overlays, "is_possible", lambda self: False)
    script = "import subprocess\nsubprocess.run(['git', 'diff'], capture_output=True, check=True)\n"
    script += "assert open('local.json').read() == '1' and len(open('data/large').read()) > 10**6\n"
    script += "open('data/large', 'w').close()\n" + PLAY
    write({"main.py": script, ".gitignore": "data\n"})
    commit()
    write({"main.py": script.replace("1.0", "2.0"), "local.json": "1", "data/large": "x" * 2_000_000})
    os.utime("walk.py", (1, 1))  # git would like to note that.
    before = state(project)
    status, output = verify("--old", "HEAD", "--report", "../page.html", "main.py")
    assert state(project) == before
    assert status == 1
    assert "    HEAD:walk.py:18  " in output
    assert "    walk.py:18  " in output
    assert "old tree: revision HEAD (" in output
    assert f"{tempfile.gettempdir()}/rl-migrate-" not in output + Path("../page.html").read_text()


@needs_git
def test_in_a_subfolder_the_rest_of_the_repository_is_old_too(project, verify):
    write({"main.py": "import sys\nsys.path.append('../common')\nimport speed, walk\nwalk.play(3)\nspeed.check()\n"})
    write({"../common/speed.py": "def check():\n    raise ValueError('as it was')\n"})
    commit("..")
    write({"../common/speed.py": "def check(): ...\n"})
    status, output = verify("--old", "HEAD", "main.py")
    assert status == 2
    assert 'File "HEAD:new/main.py", line 5' in output
    assert "ValueError: as it was" in output
    assert "Edits outside the new tree are compared but not counted" in output


@needs_git
def test_a_revision_has_its_own_files_folders_and_links(project):
    write({"gone/a.py": "a", "kind": "file", "folder/b": "b", "target": "t"})
    Path("link").symlink_to("target")
    commit()
    shutil.rmtree("gone"), shutil.rmtree("folder"), Path("kind").unlink(), Path("link").unlink()
    write({"added/deep/c.py": "c", "kind/d": "d", "folder": "now a file", "link": "no link"})
    commit()
    write({"mine.py": "m", "__pycache__/main.pyc": ""})
    files, prepared = old_files("HEAD~1")
    del files["main.py"], files["walk.py"], files["setup.cfg"]
    folders = {"gone": False, "folder": False}
    assert files == {
        **folders,
        "gone/a.py": "a",
        "kind": "file",
        "folder/b": "b",
        "target": "t",
        "link": "t",
        "mine.py": "m",
    }
    assert prepared.notes == ["Code that git does not track is the same on both sides: mine.py."]


@needs_git
def test_a_submodule_and_a_file_of_git_lfs_are_those_of_the_revision(project):
    write({"../library/a.py": "old"})
    commit("../library")
    git("init")
    git("submodule", "add", "../library", "library")
    name = hashlib.sha256(b"weights").hexdigest()
    write({"model": f"version https://git-lfs.github.com/spec/v1\noid sha256:{name}\nsize 7\n"})
    commit()
    write({"library/a.py": "new", "model": "other", f".git/lfs/objects/{name[:2]}/{name[2:4]}/{name}": "weights"})
    files, _ = old_files("HEAD")
    assert (files["library/a.py"], files["model"]) == ("old", "weights")


@needs_git
def test_what_a_rewrite_did_to_untracked_files_is_not_in_the_revision(project):
    write({".gitignore": "ignored.py\n", "ignored.py": "0", "a.py": "0", "b.py": "0"})
    rewrite({"a.py": "1", "ignored.py": "1"})
    commit()
    write({"b.py": "edited"})
    rewrite({"a.py": "2", "b.py": "2", "ignored.py": "2", "helper.py": "2"})
    write({"b.py": "0"})
    files, prepared = old_files("HEAD")
    assert (files["a.py"], files["b.py"], files["ignored.py"], "helper.py" in files) == ("1", "0", "1", False)
    assert prepared.notes == []


def test_without_old_it_is_the_state_before_a_real_rewrite(project, verify):
    write({"main.py": f"from typing import List\n\nsizes: List[int] = []\n{PLAY}"})
    assert main(["--select", "typing", "--to", "python==3.11", "."]) == 0
    status, output = verify("--", "main.py")
    assert status == 0
    assert "edits: the only changed statement ran" in output
    assert "old tree: before the last rewrite" in output


def test_rewrites_in_a_row_are_one_migration(project):
    write({"a.py": "0", "b.py": "0"})
    rewrite({"a.py": "1", "created.py": "1"})
    rewrite({"a.py": "2", "b.py": "2"})
    files, prepared = old_files()
    assert (files["a.py"], files["b.py"], "created.py" in files) == ("0", "0", False)
    assert (prepared.old_title, prepared.notes) == ("before the last 2 rewrites", [])
    assert old_files(None, 1)[0]["a.py"] == "1"


def test_an_edit_between_rewrites_ends_the_series_and_one_after_them_is_the_new_sides(project):
    write({"a.py": "0", "b.py": "0"})
    rewrite({"a.py": "1"})
    write({"a.py": "10"})
    journal = rewrite({"a.py": "2", "b.py": "2"})
    Path("b.py").unlink()
    os.utime("walk.py", ns=(1, journal.last.stat().st_mtime_ns + 1))
    files, prepared = old_files()
    assert (files["a.py"], files["b.py"]) == ("10", "0")
    starts = ("An earlier rewrite was not taken back, since a.py", "b.py was edited after", "walk.py was saved")
    assert [note.startswith(start) for note, start in zip(prepared.notes, starts, strict=True)] == [True] * 3
    assert old_files(None, 2)[0]["a.py"] == "0"


def test_a_rewrite_that_the_user_took_back_does_not_count(project):
    write({"a.py": "0"})
    rewrite({"a.py": "1"})
    rewrite({"a.py": "2", "created.py": "2"})
    write({"a.py": "1"}), Path("created.py").unlink()
    rewrite({"a.py": "3"})
    files, prepared = old_files()
    assert (files["a.py"], prepared.old_title, prepared.notes) == ("0", "before the last 2 rewrites", [])


@pytest.mark.parametrize("in_copies", [False, True])
def test_a_data_set_is_linked_and_stays_as_it_is(project, verify, monkeypatch, in_copies):
    monkeypatch.setattr(earlier_tree, "_MANY_ENTRIES", 3)
    if in_copies:
        monkeypatch.setattr(Overlays, "is_possible", lambda self: False)
    write({f"{folder}/{number}": "1" for folder in ("flat", "logs/run", "code") for number in range(4)})
    script = "import os, shutil\nshutil.rmtree('logs')\nopen('flat/0', 'a').write('2')\nos.remove('flat/1')\n"
    script += "assert (open('flat/0').read(), len(os.listdir('flat'))) == ('12', 3)\n" + PLAY
    write({"main.py": script, "code/a.py": ""})
    rewrite({"main.py": script + "pass\n"})
    with prepare(Request(Path(), Path(), Program("main.py")), OldCode()) as prepared:
        links = [name for name in ("flat", "logs", "logs/run", "code") if (prepared.request.old / name).is_symlink()]
    before = state(project)
    assert (links, verify("main.py")[0], state(project)) == (["flat", "logs/run"], 0, before)


def test_one_run_may_have_a_journal_in_each_subproject(project):
    write({"one/a.py": "0", "two/a.py": "0"})
    for home in ("one", "two"):
        rewrite({f"{home}/a.py": "1"}, home, "run")
    files, prepared = old_files(None, 1)
    assert (files["one/a.py"], files["two/a.py"], prepared.old_title) == ("0", "0", "before the last rewrite")


def test_a_printed_path_beside_the_tree_is_the_same_on_both_sides(project, verify):
    write({"main.py": PLAY + "import os\nprint('saving to', os.path.abspath('../results'), os.path.abspath('logs'))\n"})
    rewrite({"main.py": Path("main.py").read_text() + "pass\n"})
    assert verify("main.py")[0] == 0


def test_an_argument_that_names_a_file_of_the_project_gives_each_side_its_own(project, verify):
    write({"main.py": "import sys, walk\nwalk.play(int(open(sys.argv[1][7:]).read()))\n", "steps.yaml": "3"})
    rewrite({"steps.yaml": "4"})
    status, output = verify(str(project / "main.py"), f"--from={project}/steps.yaml")
    assert (status, "not traced: steps.yaml" in output) == (1, True)


@pytest.mark.parametrize("old", [".", "../link", "../copy", pytest.param("HEAD", marks=needs_git)])
def test_the_same_tree_is_refused(project, verify, capsys, old):
    shutil.copytree(".", "../copy")
    write({"../copy/log.txt": "of a run"})
    Path("../link").symlink_to(project)
    if old == "HEAD":
        commit()
    status, output = verify("--old", old, "main.py")
    assert (status, "proves nothing" in output) == (2, True)
    assert (main(["verify", "--old", old, "main.py"]), "proves nothing" in capsys.readouterr().err) == (2, True)


def test_the_same_code_in_another_environment_is_compared(project, verify, tmp_path):
    shutil.copytree(".", "../copy")
    venv.create(tmp_path / "env", symlinks=True)
    status, output = verify("--old", "../copy", "--old-python", str(tmp_path / "env/bin/python"), "main.py")
    assert (status, "this compares only the two environments" in output) == (0, True)


@needs_git
def test_a_wrong_old_tree_is_named_with_the_cause(project, verify, monkeypatch):
    def error(*words):
        status, output = verify(*words)
        assert status == 2
        return output

    assert f"no rewrite of {project} is on record" in error("main.py")
    assert f"--old v1: no such folder, and {project} is not in a git repository" in error("--old", "v1", "main.py")
    assert "--old main.py: this is a file" in error("--old", "main.py", "main.py")
    commit()
    for revision in ("v1", "--output=x", "HEAD:main.py"):
        assert f"no such revision in the repository {project}" in error(f"--old={revision}", "main.py")
    write({"later.py": "", "untracked/main.py": ""})
    git("add", "later.py")
    assert "HEAD:later.py: no such file in the old tree, revision HEAD" in error("--old", "HEAD", "later.py")
    assert "absent.py: no such file in the new tree" in error("--old", "HEAD", "absent.py")
    assert "that revision has no file in" in error("--old", "HEAD", "--new", "untracked", "main.py")
    journal = rewrite({"main.py": "1"})
    assert "has only 1" in error("--rewrites", "2", "main.py")
    assert "does not go with --old" in error("--rewrites", "1", "--old", "HEAD", "main.py")
    journal.last.rename(journal.pending)
    assert "was interrupted" in error("main.py")
    journal.pending.write_text("")
    assert "pending.zip is damaged" in error("main.py")
    monkeypatch.setenv("PATH", "")
    assert "git, which could read it as a revision, is not installed" in error("--old", "HEAD", "main.py")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--", "python3", "main.py"], "leave out `python3`"),
        (["main.py", "--old-python=x"], "--old-python=x must come before the script"),
        (["--old-python", "../env", "main.py"], "this is a folder; give its Python, ../env/bin/python"),
        (["--old-python", "walk.py", "main.py"], "--old-python walk.py: it is not a program that you may run"),
        (["--output-format", "sarif", "main.py"], "invalid choice: 'sarif'"),
    ],
)
def test_a_slip_in_the_call_is_named(project, verify, words, message):
    rewrite({"main.py": PLAY + "pass\n"})
    write({"../env/bin/python": ""})
    status, output = verify(*words)
    assert (status, message in output) == (2, True)


def test_after_two_dashes_every_flag_is_the_scripts(project, verify):
    rewrite({"main.py": PLAY + "import sys\nassert sys.argv[1:] == ['--old', 'x']\n"})
    assert verify("--", "main.py", "--old", "x")[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "notes"),
    [
        ("pass", "import absent", ["That side runs on the Python of rl-migrate"]),
        ("open('beside.txt')", "", ["The script started in the tree's top folder. If it must start in sub,"]),
        ("input()", "", ["Standard input is empty"]),
        ("1 / 0", "", []),
    ],
)
def test_a_crash_that_comes_from_the_way_of_starting_gets_advice(project, verify, old, new, notes):
    write({"sub/main.py": old})
    rewrite({"sub/main.py": new})
    shown = [line[6:] for line in verify("sub/main.py")[1].splitlines() if line.startswith("note: ")]
    assert len(shown) == len(notes) and all(map(str.startswith, shown, notes))
