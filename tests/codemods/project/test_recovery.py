"""Real processes that are killed, run out of space, or run at the same time."""

import itertools
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rl_migrate.codemods import UsageError, migrate
from rl_migrate.codemods.engine import run as engine
from rl_migrate.codemods.writing.undoing import undo

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="forks, and sends signals"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning"),
]


def start(function):
    process = multiprocessing.get_context("fork").Process(target=function)
    process.start()
    return process


def is_killed(action, at, calls=("replace", "unlink", "fsync", "mkdir", "rmdir")):
    """Run the action in a child that kills itself just before its `at`th call of these functions of `os`."""

    def child():
        count = itertools.count(1)

        def deadly(original):
            def call(*arguments, **keywords):
                if next(count) == at:
                    os.kill(os.getpid(), signal.SIGKILL)
                return original(*arguments, **keywords)

            return call

        for name in calls:
            owner = os if name == "fsync" else Path
            setattr(owner, name, deadly(getattr(owner, name)))
        action()

    process = start(child)
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def interrupt(old):
    """Leaves src/play.py rewritten, and world.py not."""
    assert is_killed(lambda: migrate("."), 3, ["replace"])
    assert [name for name, data in old.files().items() if data != old.original[name]] == ["src/play.py"]


def append(name):
    with Path(name).open("ab") as stream:
        stream.write(b"# mine\n")


@pytest.fixture
def migrated(old):
    migrate(".")
    files = old.files()
    undo(Path())
    return files


def test_after_a_kill_at_any_step_the_next_run_completes_the_migration(old, migrated):
    halves = 0
    for step in itertools.count(1):
        was_killed = is_killed(lambda: migrate("."), step)
        left = old.files()
        assert left.keys() == migrated.keys()
        assert all(data in (old.original[name], migrated[name]) for name, data in left.items())
        halves += left not in (old.original, migrated)
        assert migrate(".").failures == ()
        assert old.files() == migrated
        undo(Path())
        assert old.files(state=True) == old.original
        if not was_killed:
            break
    assert halves == 3


def test_after_a_kill_at_any_step_of_undo_the_next_one_completes_it(old):
    for step in itertools.count(1):
        migrate(".")
        was_killed = is_killed(lambda: undo(Path()), step)
        if old.files() != old.original:
            undo(Path())
        assert old.files() == old.original
        if not was_killed:
            break
    assert step > 10


@pytest.mark.parametrize("killed", ["rewrite", "undo"])
@pytest.mark.parametrize("is_run_again", [False, True])
def test_a_kill_at_any_step_loses_no_earlier_rewrite(old, killed, is_run_again):
    for step in itertools.count(1):
        migrate(".", select="typing")
        if killed == "undo":
            migrate(".")
        was_killed = is_killed(lambda: undo(Path()) if killed == "undo" else migrate("."), step)
        if is_run_again:
            assert migrate(".").failures == ()
        while undo(Path()).earlier:
            assert old.files()["src/typed.py"] != old.original["src/typed.py"]
        assert old.files(state=True) == old.original
        if not was_killed:
            break
    assert step > 10


def test_undo_takes_an_interrupted_run_back(old):
    interrupt(old)
    assert undo(Path()).restored == (old.root / "src/play.py",)
    assert old.files(state=True) == old.original


def test_a_preview_names_an_interrupted_run_and_mends_nothing(old):
    interrupt(old)
    left = old.files(state=True)
    [failure] = migrate(".", write=False).failures
    assert "was interrupted" in failure
    assert old.files(state=True) == left


def test_a_run_on_one_file_of_a_moved_project_takes_it_back_too(old, tmp_path_factory, monkeypatch):
    interrupt(old)
    copy = shutil.copytree(old.root, tmp_path_factory.mktemp("copy") / "project")
    monkeypatch.chdir(copy / "src")
    assert "was taken back first" in migrate("typed.py").notes[0]
    assert [name for name, data in old.files(copy).items() if data != old.original[name]] == ["src/typed.py"]


@pytest.mark.parametrize(("edited", "mended"), [("src/play.py", "finished"), ("world.py", "taken back")])
def test_an_edit_made_since_the_kill_is_kept(old, migrated, edited, mended):
    interrupt(old)
    append(edited)
    assert f"was {mended} first" in migrate(".").notes[0]
    assert old.files() == migrated | {edited: migrated[edited] + b"# mine\n"}


def test_edits_on_both_sides_need_a_person(old):
    interrupt(old)
    append("src/play.py")
    append("world.py")
    left = old.files()
    with pytest.raises(UsageError, match=r"play\.py, which it had rewritten, and .*world\.py.*--keep-edited"):
        migrate(".")
    assert undo(Path(), keep_edited=True).edited == (old.root / "src/play.py",)
    assert old.files() == left


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_sees_nothing_of_an_interrupted_run_but_the_rewritten_file(old):
    for arguments in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *arguments], check=True)
    assert is_killed(lambda: migrate("."), 3, ["replace"])
    listed = subprocess.run(["git", "ls-files", "-mo", "--exclude-standard"], capture_output=True, check=True)
    assert listed.stdout == b"src/play.py\n"


@pytest.mark.parametrize("room", [1, 100, 600], ids=["for nothing", "for some files", "for all but the journal"])
def test_too_little_room_changes_nothing(old, room):
    def child():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        report = migrate(".")
        os._exit(0 if not report.written and "File too large" in report.failures[0] else 1)

    process = start(child)
    process.join()
    assert (process.exitcode, old.files(state=True)) == (0, old.original)
    assert not Path(".rl-migrate").exists()


@pytest.mark.parametrize("path", [".", "src/inner"], ids=["same project", "project inside it"])
def test_a_second_run_waits_for_the_first(old, monkeypatch, path):
    old.write({"src/inner/setup.cfg": "", "src/inner/a.py": "from typing import List\nx: List[int]\n"})
    context = multiprocessing.get_context("fork")
    planned, is_waiting = context.Event(), context.Event()
    merged = engine._merged

    def first():
        def pause(reports):
            planned.set()
            assert is_waiting.wait(120)
            return merged(reports)

        monkeypatch.setattr(engine, "_merged", pause)
        assert migrate(".").written

    process = start(first)
    assert planned.wait(120)
    monkeypatch.setattr("rl_migrate.codemods.writing.locks._say_waiting", is_waiting.set)
    second = migrate(path)
    process.join()
    assert (process.exitcode, second.changes, second.failures) == (0, (), ())
    assert len(undo(Path()).restored) == 5
