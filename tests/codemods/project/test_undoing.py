import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.codemods import migrate
from rl_migrate.codemods.writing.undoing import undo

TYPED = b"from typing import List\nx: List[int]\n"
GUESS = f"""{TYPED.decode()}import gym
state = gym.make("CartPole-v1").reset()
def play(it):
    work(it.reset, it.step)
"""
RECORD = Path(".rl-migrate/last.zip")


def test_undo_restores_every_byte_and_leaves_no_trace(old, capsys):
    assert len(migrate(".").changes) == 4
    assert main(["undo"]) == 0
    assert capsys.readouterr().out.endswith("restored world.py\nPut back 4 files.\n")
    assert old.files(state=True) == old.original
    assert not RECORD.parent.exists()
    assert main(["undo"]) == 2
    assert "nothing to undo" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--check", "--diff"])
def test_a_preview_writes_nothing(old, flag):
    assert main([flag, "."]) == 1
    assert old.files(state=True) == old.original
    assert not RECORD.parent.exists()


def test_a_run_that_changes_nothing_or_fails_keeps_the_undo(old):
    migrate(".")
    first = old.files(state=True)
    assert migrate(".").changes == ()
    assert old.files(state=True) == first
    Path("locked.py").write_bytes(TYPED)
    Path("locked.py").chmod(0o444)
    assert migrate(".").failures
    assert old.files(state=True) == first | {"locked.py": TYPED}
    assert main(["undo"]) == 0
    assert old.files(state=True) == old.original | {"locked.py": TYPED}


def test_each_undo_goes_one_rewrite_further_back(project, capsys):
    project.write({"requirements.txt": "gym==0.21.0\n", "main.py": GUESS})
    states = []
    for options in ({"select": "typing"}, {}, {"unsafe_fixes": True}):
        states.append(project.read())
        assert migrate(".", **options).changes
    for left in ("2 rewrites left.", "1 rewrite left.", "Put back 1 file."):
        assert main(["undo"]) == 0
        assert capsys.readouterr().out.endswith(left + "\n")
        assert project.read() == states.pop()
    assert not RECORD.parent.exists()


def test_rewrites_and_undos_in_turn_keep_their_order(project):
    names = [f"m{number}.py" for number in range(12)]
    project.write(dict.fromkeys(names, TYPED))
    for name in names[:11]:
        migrate(name)
    assert [undo(Path()).restored[0].name for _ in range(2)] == [names[10], names[9]]
    migrate(names[11])
    assert [undo(Path()).restored[0].name for _ in range(10)] == [names[11], *names[8::-1]]


def test_an_edit_between_two_rewrites_is_kept_and_so_is_the_original(old, capsys):
    migrate(".")
    edited = Path("world.py").read_bytes() + TYPED
    Path("world.py").write_bytes(edited)
    assert migrate(".").changes
    assert [main(["undo"]), main(["undo"]), main(["undo", "--keep-edited"]), main(["undo"])] == [0, 2, 1, 2]
    assert old.files() == old.original | {"world.py": edited}
    member, archive = re.search(r"before is (\S+) in (\S+)\)", capsys.readouterr().out).groups()
    assert zipfile.Path(archive, member).read_bytes() == old.original["world.py"]


@pytest.mark.parametrize("newer", [0, 1, 2])
@pytest.mark.parametrize("name", ["last.zip", "pending.zip"])
def test_a_record_of_the_first_release_undoes_beneath_newer_ones(project, name, newer):
    """The record is of `rl-migrate .` on a.py and b.py. As pending.zip, the run was killed between the two."""
    new = b"x: list[int]\n"
    project.write({"a.py": new, "b.py": new if name == "last.zip" else TYPED, "c.py": TYPED, "d.py": TYPED})
    project.write({f".rl-migrate/{name}": Path(__file__).with_name("journal_format_1.zip").read_bytes()})
    for file in ("c.py", "d.py")[:newer]:
        assert migrate(file).changes
    while RECORD.parent.exists():
        assert main(["undo"]) == 0
    assert [file.read_bytes() for file in Path().glob("*.py")] == [TYPED] * 4


def test_a_run_on_two_projects_is_undone_as_one_beneath_a_run_on_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("one/a.py", "two/a.py", "two/b.py"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(TYPED)
    migrate(["one/a.py", "two/a.py"])
    migrate("two")
    assert [(len(each.restored), each.earlier) for each in (undo(Path()), undo(Path()))] == [(1, 1), (2, 0)]


def test_the_order_of_nested_projects_does_not_rest_on_the_times_of_a_copy(project):
    project.write({"inner/setup.cfg": "", "inner/main.py": GUESS})
    migrate("inner", select="typing")
    migrate(".")
    os.utime(RECORD, (1, 1))
    assert [main(["undo"]), main(["undo"])] == [0, 0]
    assert project.read("inner/main.py") == GUESS


def test_it_works_in_a_subfolder_of_a_copy(old, tmp_path_factory, monkeypatch):
    migrate(".")
    migrated = old.files()
    copy = shutil.copytree(old.root, tmp_path_factory.mktemp("copies") / "café 2")
    monkeypatch.chdir(copy / "src")
    assert main(["undo"]) == 0
    assert (old.files(copy, state=True), old.files()) == (old.original, migrated)


@pytest.mark.parametrize("edit", [lambda file: file.write_text("mine"), Path.unlink], ids=["edited", "deleted"])
def test_a_file_edited_since_is_refused_and_holds_back_the_others(old, capsys, edit):
    migrate(".")
    edit(Path("world.py"))
    edited = old.files(state=True)
    assert main(["undo"]) == 2
    assert "world.py: edited, moved or deleted since" in capsys.readouterr().err
    assert old.files(state=True) == edited
    assert main(["undo", "--keep-edited"]) == 1
    assert {"world.py": None} | old.files() == old.original | {"world.py": edited.get("world.py")}


def test_a_file_that_is_back_already_is_no_obstacle(old):
    migrate(".")
    Path("world.py").write_bytes(old.original["world.py"])
    assert main(["undo"]) == 0
    assert old.files() == old.original


def test_a_read_only_file_stops_undo_until_it_is_writable(old, capsys):
    migrate(".")
    migrated = old.files(state=True)
    Path("world.py").chmod(0o444)
    assert main(["undo"]) == 2
    assert "world.py: the file is read-only" in capsys.readouterr().err
    assert old.files(state=True) == migrated
    Path("world.py").chmod(0o644)
    assert main(["undo"]) == 0


@pytest.mark.parametrize("marker", ["setup.cfg", "__init__.py", "notes.txt"])
def test_one_run_on_two_folders_is_undone_from_above(tmp_path, monkeypatch, marker):
    monkeypatch.chdir(tmp_path)
    files = [Path(name, "a.py") for name in ("one", "two")]
    for file in files:
        file.parent.mkdir()
        file.with_name(marker).touch()
        file.write_bytes(TYPED)
    assert len(migrate(["one", "two"]).changes) == 2
    assert main(["undo"]) == 0
    assert [file.read_bytes() for file in files] == [TYPED, TYPED]


def test_among_unrelated_projects_one_must_be_named(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("one", "two"):
        Path(name).mkdir()
        Path(name, "a.py").write_bytes(TYPED)
        migrate(name)
    assert main(["undo"]) == 2
    assert "name one" in capsys.readouterr().err
    assert main(["undo", "two"]) == 0
    assert [Path(name, "a.py").read_bytes() == TYPED for name in ("one", "two")] == [False, True]


def test_a_project_inside_another_does_not_undo_what_is_not_its_own(old, monkeypatch):
    migrate(".")
    old.write({"other/setup.cfg": ""})
    monkeypatch.chdir("other")
    assert main(["undo"]) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_links_stay_links_and_are_not_followed_out(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    for file in (outside / "a.py", Path("own.py")):
        file.write_bytes(TYPED)
    links = {"folder": outside, "a.py": outside / "a.py", "alias.py": "own.py", "loop": "."}
    for name, target in links.items():
        Path(name).symlink_to(target)
    assert [change.path for change in migrate([".", "alias.py"]).changes] == ["own.py"]
    assert all(Path(name).is_symlink() for name in links)
    assert main(["undo"]) == 0
    assert all(Path(name).is_symlink() for name in links)
    assert [file.read_bytes() for file in (*outside.iterdir(), Path("own.py"))] == [TYPED, TYPED]


def _two_projects():
    for file in (Path("own/a.py"), Path("other/b.py")):
        file.parent.mkdir()
        file.write_bytes(TYPED)
    Path("own/setup.cfg").touch()
    return Path("own/a.py").resolve(), Path("other/b.py").resolve()


def test_a_link_into_the_project_around_is_undone_with_the_rest(project, monkeypatch):
    files = _two_projects()
    monkeypatch.chdir("own")
    Path("link").symlink_to("../other")
    assert len(migrate([".", "link"]).changes) == 2
    assert main(["undo"]) == 0
    assert [file.read_bytes() for file in files] == [TYPED, TYPED]


def test_the_part_of_a_run_that_is_out_of_reach_is_named(project, capsys):
    own, other = _two_projects()
    Path("other/setup.cfg").touch()
    migrate(["own", "other"])
    assert main(["undo", "own"]) == 1
    assert "still in place in other." in capsys.readouterr().out
    assert own.read_bytes() == TYPED != other.read_bytes()
    assert main(["undo", "other"]) == 0
    assert other.read_bytes() == TYPED


def test_the_record_has_the_format_in_the_manual(project):
    project.migrate({"a b/é.py": TYPED})
    assert sorted(file.name for file in RECORD.parent.iterdir()) == [".gitignore", "last.zip"]
    with zipfile.ZipFile(RECORD) as archive:
        index = json.loads(archive.read("journal.json"))
        assert (index["format_version"], index["files"]) == (1, ["a b/é.py"])
        assert (archive.read("0.before"), archive.read("0.after")) == (TYPED, b"x: list[int]\n")


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ({"format_version": 2}, "another release"),
        ({"format_version": 1}, "is damaged"),
        *(({"format_version": 1, "files": [name]}, "is damaged") for name in ("../a.py", "/a.py", ".git/config", "")),
        (None, "is damaged"),
    ],
)
def test_a_record_that_cannot_be_trusted_changes_nothing(project, capsys, index, message):
    project.migrate({"a.py": TYPED})
    with zipfile.ZipFile(RECORD, "w") as archive:
        archive.writestr("journal.json", json.dumps({"run": "", **(index or {})}))
        archive.writestr("0.before", TYPED)
        archive.writestr("0.after", "x: list[int]\n")
    if index is None:
        RECORD.write_bytes(RECORD.read_bytes()[:40])
    assert main(["undo"]) == 2
    assert message in capsys.readouterr().err
    assert project.read("a.py") == "x: list[int]\n"
