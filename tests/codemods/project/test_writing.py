import errno
import os
import stat
import sys
from pathlib import Path

import pytest

from rl_migrate.codemods.report import Change
from rl_migrate.codemods.writing.changes import write_changes

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, owners and links")
BEFORE, AFTER = b"old \xe9\r\n", b"new \xe9\r\n"
HELD_BACK = "left as it was, so that the project is not half migrated"
CHANGED = "the file changed while rl-migrate was running"
FULL, IN_USE = OSError(errno.ENOSPC, "No space left on device"), PermissionError(errno.EACCES, "In use")


@pytest.fixture
def changes(tmp_path):
    changes = [Change(name, tmp_path / name, BEFORE, AFTER) for name in ("a.py", "b.py", "c.py")]
    for change in changes:
        change.file.write_bytes(BEFORE)
    return changes


def write(changes):
    return write_changes({changes[0].file.parent: changes})


def contents(folder):
    """Of every file, so that one left over shows too. The journal's folder is given by the names in it."""
    entries = sorted(folder.iterdir())
    return [each.read_bytes() if each.is_file() else sorted(file.name for file in each.iterdir()) for each in entries]


def before_calls(monkeypatch, owner, name, numbers, event):
    """`event` is an error to raise, or a function to call."""
    original, calls = getattr(owner, name), []

    def disturbed(*arguments):
        calls.append(arguments)
        if len(calls) in numbers:
            if isinstance(event, BaseException):
                raise event
            event()
        return original(*arguments)

    monkeypatch.setattr(owner, name, disturbed)


def test_writes_the_bytes_with_a_new_time(changes, tmp_path):
    os.utime(changes[0].file, (1000, 1000))
    assert write(changes) == []
    assert contents(tmp_path) == [[".gitignore", "last.zip"], AFTER, AFTER, AFTER]
    assert changes[0].file.stat().st_mtime > 1000


@posix_only
def test_keeps_mode_and_owner(changes):
    file = changes[0].file
    owner = (1234, 4321) if os.geteuid() == 0 else (file.stat().st_uid, file.stat().st_gid)
    os.chown(file, *owner)
    file.chmod(0o751)
    assert write(changes) == []
    assert (stat.S_IMODE(file.stat().st_mode), file.stat().st_uid, file.stat().st_gid) == (0o751, *owner)


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o644])
def test_the_journal_is_no_more_readable_than_the_files_in_it(changes, tmp_path, mode):
    tmp_path.chmod(0o755)
    for change, own in zip(changes, (0o644, mode, 0o644), strict=True):
        change.file.chmod(own)
    assert write(changes) == []
    assert stat.S_IMODE((tmp_path / ".rl-migrate/last.zip").stat().st_mode) == mode


def test_a_file_edited_meanwhile_stops_every_write(changes, tmp_path):
    changes[1].file.write_bytes(b"edited")
    assert write(changes) == [("b.py", CHANGED), ("a.py", HELD_BACK), ("c.py", HELD_BACK)]
    assert contents(tmp_path) == [BEFORE, b"edited", BEFORE]


def test_so_does_one_edited_between_two_renames(changes, tmp_path, monkeypatch):
    before_calls(monkeypatch, Path, "replace", {3}, lambda: changes[2].file.write_bytes(b"edited"))
    assert write(changes)[0] == ("c.py", CHANGED)
    assert contents(tmp_path) == [BEFORE, BEFORE, b"edited"]


@posix_only
def test_a_file_that_has_become_a_link_is_not_followed(changes, tmp_path):
    changes[0].file.unlink()
    changes[0].file.symlink_to("b.py")
    assert write(changes)[0] == ("a.py", CHANGED)
    assert changes[0].file.is_symlink()
    assert contents(tmp_path) == [BEFORE] * 3


@posix_only
def test_a_link_in_place_of_the_state_folder_is_not_followed(changes, tmp_path, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "own.tmp").touch()
    (tmp_path / ".rl-migrate").symlink_to(elsewhere)
    assert write(changes)[0][1] == "the journal cannot be written: it is not a folder"
    assert contents(tmp_path) == [["own.tmp"], BEFORE, BEFORE, BEFORE]


def test_every_obstacle_is_reported_at_once(changes, tmp_path):
    changes[1].file.chmod(0o444)
    changes[2].file.unlink()
    assert write(changes) == [("b.py", "the file is read-only"), ("c.py", CHANGED), ("a.py", HELD_BACK)]
    assert contents(tmp_path) == [BEFORE] * 2


@pytest.mark.parametrize("call", [1, 3, 4], ids=["first file", "last file", "journal"])
def test_a_full_disk_changes_nothing(changes, tmp_path, monkeypatch, call):
    before_calls(monkeypatch, os, "fsync", {call}, FULL)
    assert write(changes)[0][1].endswith("No space left on device")
    assert contents(tmp_path) == [BEFORE] * 3


def test_a_failed_rename_takes_back_the_earlier_ones(changes, tmp_path, monkeypatch):
    before_calls(monkeypatch, Path, "replace", {4}, IN_USE)  # The first is the journal's.
    assert write(changes)[0] == ("c.py", "In use")
    assert contents(tmp_path) == [BEFORE] * 3


def test_a_file_that_cannot_be_put_back_is_named_and_stays_on_record(changes, tmp_path, monkeypatch):
    before_calls(monkeypatch, Path, "replace", {3, 4}, IN_USE)
    assert write(changes) == [
        ("b.py", "In use"),
        ("a.py", "it was rewritten and could not be put back (In use); the next run will"),
        ("c.py", HELD_BACK),
    ]
    assert contents(tmp_path) == [[".gitignore", "pending.zip"], AFTER, BEFORE, BEFORE]


def test_a_file_on_another_file_system_is_written_beside_itself(changes, tmp_path, monkeypatch):
    before_calls(monkeypatch, Path, "replace", {2}, OSError(errno.EXDEV, "Invalid cross-device link"))
    assert write(changes) == []
    assert contents(tmp_path) == [[".gitignore", "last.zip"], AFTER, AFTER, AFTER]


@pytest.mark.parametrize(("owner", "name"), [(os, "fsync"), (Path, "replace")])
def test_an_interrupt_changes_nothing(changes, tmp_path, monkeypatch, owner, name):
    before_calls(monkeypatch, owner, name, {3}, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write(changes)
    assert contents(tmp_path) == [BEFORE] * 3
