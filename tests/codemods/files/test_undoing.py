import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from rl_migrate.cli.main import main
from rl_migrate.codemods import migrate

TYPED = b"from typing import List\nx: List[int]\n"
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


def test_only_the_last_rewrite_is_put_back(old):
    migrate(".", select="typing")
    first = old.files()
    migrate(".")
    assert main(["undo"]) == 0
    assert old.files() == first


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
    assert {"world.py": None} | old.files(state=True) == old.original | {"world.py": edited.get("world.py")}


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
