import errno
import os
import stat
import sys
from pathlib import Path

import pytest

from rl_migrate.codemods.files.writing import write_changes
from rl_migrate.codemods.report import Change

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, owners and links")
BEFORE, AFTER = b"old \xe9\r\n", b"new \xe9\r\n"
HELD_BACK = "left as it was, so that the project is not half migrated"


@pytest.fixture
def changes(tmp_path):
    changes = [Change(name, tmp_path / name, BEFORE, AFTER) for name in ("a.py", "b.py", "c.py")]
    for change in changes:
        change.file.write_bytes(BEFORE)
    return changes


def contents(folder):
    """Of every file, so that one left over shows too."""
    return [file.read_bytes() for file in sorted(folder.iterdir())]


def fail_on_calls(monkeypatch, owner, name, numbers, error):
    original, calls = getattr(owner, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) in numbers:
            raise error
        return original(*arguments)

    monkeypatch.setattr(owner, name, failing)


def test_writes_the_bytes_with_a_new_time(changes, tmp_path):
    os.utime(changes[0].file, (1000, 1000))
    assert write_changes(changes) == []
    assert contents(tmp_path) == [AFTER] * 3
    assert changes[0].file.stat().st_mtime > 1000


@posix_only
def test_keeps_mode_and_owner(changes):
    file = changes[0].file
    owner = (1234, 4321) if os.geteuid() == 0 else (file.stat().st_uid, file.stat().st_gid)
    os.chown(file, *owner)
    file.chmod(0o751)
    assert write_changes(changes) == []
    assert (stat.S_IMODE(file.stat().st_mode), file.stat().st_uid, file.stat().st_gid) == (0o751, *owner)


@posix_only
def test_a_link_stays_a_link(changes, tmp_path):
    link = tmp_path / "link.py"
    link.symlink_to("a.py")
    assert write_changes([Change("link.py", link, BEFORE, AFTER)]) == []
    assert link.is_symlink()
    assert changes[0].file.read_bytes() == AFTER


def test_a_file_edited_meanwhile_stops_every_write(changes, tmp_path):
    changes[1].file.write_bytes(b"edited")
    assert write_changes(changes) == [
        (changes[1], "the file changed while rl-migrate was running"),
        (changes[0], HELD_BACK),
        (changes[2], HELD_BACK),
    ]
    assert contents(tmp_path) == [BEFORE, b"edited", BEFORE]


def test_every_obstacle_is_reported_at_once(changes, tmp_path):
    changes[1].file.chmod(0o444)
    changes[2].file.unlink()
    failed = write_changes(changes)
    assert [change for change, cause in failed if cause != HELD_BACK] == changes[1:]
    assert "read-only" in failed[0][1]
    assert contents(tmp_path) == [BEFORE] * 2


def test_a_full_disk_changes_nothing(changes, tmp_path, monkeypatch):
    fail_on_calls(monkeypatch, os, "fsync", {3}, OSError(errno.ENOSPC, "No space left on device"))
    assert write_changes(changes)[0] == (changes[2], "No space left on device")
    assert contents(tmp_path) == [BEFORE] * 3


def test_a_failed_rename_takes_back_the_earlier_ones(changes, tmp_path, monkeypatch):
    fail_on_calls(monkeypatch, Path, "replace", {3}, PermissionError(errno.EACCES, "In use"))
    assert write_changes(changes)[0] == (changes[2], "In use")
    assert contents(tmp_path) == [BEFORE] * 3


def test_a_file_that_cannot_be_put_back_is_named(changes, tmp_path, monkeypatch):
    fail_on_calls(monkeypatch, Path, "replace", {2, 3}, PermissionError(errno.EACCES, "In use"))
    assert write_changes(changes) == [
        (changes[1], "In use"),
        (changes[0], "it was rewritten and could not be put back: In use"),
        (changes[2], HELD_BACK),
    ]
    assert contents(tmp_path) == [AFTER, BEFORE, BEFORE]


@pytest.mark.parametrize(("owner", "name"), [(os, "fsync"), (Path, "replace")])
def test_an_interrupt_changes_nothing(changes, tmp_path, monkeypatch, owner, name):
    fail_on_calls(monkeypatch, owner, name, {2}, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write_changes(changes)
    assert contents(tmp_path) == [BEFORE] * 3
