"""The records of a project's rewrites, from which they can be taken back. docs/safety.md describes the format."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.report import Change
from rl_migrate.codemods.writing.replacing import create_private, flush_folder
from rl_migrate.compat.pins.folders import names_in

FOLDER = ".rl-migrate"
FORMAT_VERSION = 1
PENDING, LAST = "pending.zip", "last.zip"

_EARLIER, _KEPT = "earlier", "kept"
_INDEX = "journal.json"
_IGNORE_ALL = b"*\n"


@dataclass(frozen=True)
class Record:
    run: str | None
    """If one run rewrote several projects, their records share this."""
    changes: Sequence[Change]
    others: Sequence[Path] = ()
    """The homes of those other records."""


class Journal:
    """The state folder in `home`. All the files that it records lie below `home`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / FOLDER
        self.pending = self.folder / PENDING
        self.last = self.folder / LAST

    def holds(self, record: Path) -> bool:
        return os.path.lexists(record) and not self.folder.is_symlink()

    def records(self) -> list[Path]:
        """The rewrites that can be taken back, the newest first."""
        earlier = [self.folder / f"{_EARLIER}-{number}.zip" for number in reversed(self._numbers(_EARLIER))]
        return list(filter(self.holds, (self.pending, self.last, *earlier)))

    def finish(self) -> None:
        """Every file of the pending rewrite is in place. A kill between the two renames leaves it pending."""
        if self.holds(self.last):
            self.move(self.last, self._unused(_EARLIER))
        self.move(self.pending, self.last)

    def set_aside(self) -> Path:
        """The pending record leaves the history, but it holds the only original of some file."""
        self.move(self.pending, kept := self._unused(_KEPT))
        return kept

    def prepare(self) -> None:
        """Make the folder, hidden from git before it holds anything else."""
        if self.folder.is_symlink() or self.folder.is_file():
            raise OSError("it is not a folder")
        if not self.folder.exists():
            self.folder.mkdir()
            self._hand_over(self.folder, 0o7777)
        self._drop_temporaries()
        ignore = self.folder / ".gitignore"
        if not ignore.is_file() or ignore.read_bytes() != _IGNORE_ALL:
            ignore.unlink(missing_ok=True)
            ignore.write_bytes(_IGNORE_ALL)

    def tidy(self) -> None:
        """Leave the records and nothing else, and without a record, no folder."""
        if self.folder.is_symlink():
            return
        with suppress(OSError):
            self._drop_temporaries()
            if not self.records() and not self._numbers(_KEPT):
                (self.folder / ".gitignore").unlink(missing_ok=True)
                self.folder.rmdir()

    def begin(self, record: Record) -> None:
        import zipfile  # a run with nothing to write never needs it

        paths = [change.file.relative_to(self.home).as_posix() for change in record.changes]
        near = (home for home in record.others if home.anchor == self.home.anchor)
        others = [Path(os.path.relpath(home, self.home)).as_posix() for home in near]
        index: dict[str, object] = {
            "format_version": FORMAT_VERSION,
            "run": record.run,
            "files": paths,
            "others": others,
        }
        if made := [number for number, change in enumerate(record.changes) if change.is_new]:
            index["made"] = made
        draft, readers = self.folder / "journal.tmp", 0o044
        with create_private(draft) as stream:
            with zipfile.ZipFile(stream, "w") as archive:
                # A bare ZipInfo has no time, so the same rewrite gives the same bytes.
                archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index, indent=1))
                for number, change in enumerate(record.changes):
                    archive.writestr(zipfile.ZipInfo(f"{number}.before"), change.before)
                    archive.writestr(zipfile.ZipInfo(f"{number}.after"), change.after)
                    readers &= (change.file.parent if change.is_new else change.file).stat().st_mode
            stream.flush()
            os.fsync(stream.fileno())
        self._hand_over(draft, 0o600 | readers)
        self.move(draft, self.pending)

    def move(self, record: Path, to: Path) -> None:
        record.replace(to)
        flush_folder(self.folder)

    def read(self, record: Path) -> Record:
        import zipfile

        try:
            if not record.is_file():
                raise ValueError("not a regular file")
            with zipfile.ZipFile(record) as archive:
                index = json.loads(archive.read(_INDEX))
                if index["format_version"] != FORMAT_VERSION:
                    raise UsageError(f"{record}: another release of rl-migrate wrote it; use that one, or delete it")
                changes = []
                for number, file in enumerate(map(self._file, index["files"])):
                    before, after = archive.read(f"{number}.before"), archive.read(f"{number}.after")
                    changes.append(Change(str(file), file, before, after, is_new=number in index.get("made", ())))
                others = [(self.home / home).resolve() for home in index.get("others", ())]
                return Record(index["run"] and str(index["run"]), changes, others)
        except (UsageError, PermissionError):
            raise
        except Exception as error:  # zipfile has an exception for each kind of damage
            raise UsageError(f"{record} is damaged ({error}); check the project's files, then delete it") from None

    def _file(self, written: str) -> Path:
        """A record may have come with a download, so it reaches no further than a rewrite does."""
        parts = PurePosixPath(written).parts
        file = self.home.joinpath(*parts)
        if not parts or {"..", ".git"} & {part.lower() for part in file.relative_to(self.home).parts}:
            raise ValueError(f"{written} is not a file of the project")
        return file

    def _numbers(self, kind: str) -> list[int]:
        matches = (re.fullmatch(rf"{kind}-([1-9][0-9]*)\.zip", name) for name in names_in(self.folder))
        return sorted(int(match[1]) for match in matches if match)

    def _unused(self, kind: str) -> Path:
        return self.folder / f"{kind}-{max(self._numbers(kind), default=0) + 1}.zip"

    def _drop_temporaries(self) -> None:
        for temporary in list(self.folder.glob("*.tmp")):
            temporary.unlink()

    def _hand_over(self, path: Path, mode: int) -> None:
        """After a run in a container or under sudo, the project's owner can still undo it."""
        if sys.platform != "win32":
            owner = self.home.stat()
            with suppress(OSError):
                path.chmod(owner.st_mode & mode)
            with suppress(OSError):
                os.chown(path, owner.st_uid, owner.st_gid)
