"""Isolation by copies. They lie in a mirror of the folders above them, so that `..` leads where it did."""

from __future__ import annotations

import os
import re
import shutil
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rl_migrate.codemods.errors import UsageError
from rl_migrate.codemods.project.walking import is_environment
from rl_migrate.compat.pins.folders import names_in
from rl_migrate.runner.verify.isolation.base import Isolation
from rl_migrate.runner.verify.isolation.cloning import clone
from rl_migrate.runner.verify.isolation.roots import entries_below
from rl_migrate.runner.verify.isolation.scratch import remove

SMALL_BYTES = 1_000_000
_NOTED_BYTES = 1_000_000_000
_SPARE_BYTES = 100_000_000
_TEXT_SUFFIXES = (".cfg", ".env", ".gin", ".ini", ".ipynb", ".json", ".py", ".pyw", ".sh", ".toml", ".yaml", ".yml")
_PATH = r"""(?:(?<![\w./~$}})*\]-])|(?<=://))(?:{roots}|~|[A-Za-z]:(?=[/\\])|/(?=[\w.]))[^\s"'`,:;=()<>|&\\]*"""


class Copies(Isolation):
    def __init__(self, roots: Sequence[Path], folder: Path) -> None:
        self._roots, self._mirror, self._used = frozenset(roots), folder / "mirror", folder / "used"
        spelled = sorted({each for root in roots for each in (str(root), root.as_posix())}, key=len, reverse=True)
        self._path = re.compile(_PATH.format(roots="|".join(map(re.escape, spelled))))
        self._originals = self._listed()
        self._copies: dict[Path, tuple[int, ...]] = {}
        self._copied_bytes = 0

    def reset(self) -> None:
        """A copy that the last run left as it was serves again."""
        with suppress(FileNotFoundError):
            self._mirror.rename(self._used)
        self._lay_out_surroundings()
        files = [path for path, status in self._originals.items() if not self._lay_out(path, status)]
        remove(self._used)
        self._copy([file for file in files if not clone(file, self.place(file))])
        for file in files:
            with suppress(OSError):
                self._finish(file)
        copies = (path for path, status in self._originals.items() if stat.S_ISREG(status.st_mode))
        self._copies = {file: _signature(self.place(file)) for file in copies}

    def place(self, path: Path) -> Path:
        return self._mirror.joinpath(path.drive.strip(":\\"), *path.parts[1:])

    def command(self, words: Sequence[str]) -> list[str]:
        return [words[0], *map(self._redirected, words[1:])]

    def variables(self, given: dict[str, str]) -> dict[str, str]:
        pairs = [str(each) for root in sorted(self._roots) if root.is_dir() for each in (root, self.place(root))]
        return {name: self._redirected(value) for name, value in given.items()} | {
            "RL_MIGRATE_VERIFY_COPIES": "\n".join(pairs)
        }

    def restored(self, text: str) -> str:
        for anchor in {root.anchor for root in self._roots}:
            place = self.place(Path(anchor))
            text = text.replace(f"{place}{os.sep}", anchor).replace(f"{place.as_posix()}/", anchor)
        return text

    def notes(self) -> list[str]:
        notes = []
        if self._copied_bytes > _NOTED_BYTES:
            size = _gigabytes(self._copied_bytes)
            notes.append(f"To protect the trees, {size} were copied. Large files in read-only folders are not.")
        before, after = (
            {
                (path, status.st_size, status.st_mtime_ns)
                for path, status in each.items()
                if stat.S_ISREG(status.st_mode)
            }
            for each in (self._originals, self._listed())
        )
        if changed := sorted({path for path, *_ in before ^ after}):
            more = f" and {len(changed) - 1} more" if len(changed) > 1 else ""
            notes.append(f"{changed[0]}{more} changed during the runs, by another program or past the copies.")
        return notes

    def _listed(self) -> dict[Path, os.stat_result]:
        listed = {}
        for root in sorted(self._roots):
            for path in (root, *map(Path, entries_below(root))):
                with suppress(OSError):
                    listed[path] = path.lstat()
        return listed

    def _lay_out_surroundings(self) -> None:
        above = {parent for root in self._roots for parent in root.parents}
        for folder in sorted(above):
            self.place(folder).mkdir(parents=True)
            for path in {folder / name for name in names_in(folder)} - above - self._roots:
                self._link(path)

    def _lay_out(self, path: Path, status: os.stat_result) -> bool:
        """False for a file that is still to be copied."""
        place = self.place(path)
        if stat.S_ISDIR(status.st_mode) and (path in self._roots or not is_environment(str(path))):
            place.mkdir()
        elif stat.S_ISLNK(status.st_mode):
            self._link(path)
        elif stat.S_ISDIR(status.st_mode) or (status.st_size > SMALL_BYTES and _is_read_only(path)):
            return _make_link(place, path) or stat.S_ISDIR(status.st_mode)
        elif stat.S_ISREG(status.st_mode) and os.access(path, os.R_OK):
            used = self._used / place.relative_to(self._mirror)
            if self._copies.get(path) != _signature(used):
                return False
            used.rename(place)
        return True

    def _link(self, path: Path) -> None:
        real = Path(os.path.realpath(path))
        leads_in = self._is_protected(real) or any(root.is_relative_to(real) for root in self._roots)
        _make_link(self.place(path), self.place(real) if leads_in else real)

    def _copy(self, files: Sequence[Path]) -> None:
        size, free = sum(self._originals[file].st_size for file in files), shutil.disk_usage(self._mirror).free
        if size + _SPARE_BYTES > free:
            raise UsageError(
                f"a copy of the trees takes {_gigabytes(size)}, and {self._mirror.parents[1]} has {_gigabytes(free)} "
                "free. Set TMPDIR to a larger disk, or make large data and its folders read-only"
            )
        self._copied_bytes += size
        for file in files:
            with suppress(FileNotFoundError):
                shutil.copyfile(file, self.place(file))

    def _finish(self, file: Path) -> None:
        copy, status = self.place(file), self._originals[file]
        is_read = status.st_size <= SMALL_BYTES or file.suffix == ".ipynb"  # Its outputs make a notebook large.
        if is_read and file.name.lower().endswith(_TEXT_SUFFIXES):
            text = copy.read_bytes().decode("utf-8", "surrogateescape")
            if (redirected := self._redirected(text)) != text:
                copy.write_bytes(redirected.encode("utf-8", "surrogateescape"))
        copy.chmod(stat.S_IMODE(status.st_mode) & 0o777)
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _redirected(self, text: str) -> str:
        """With each absolute path into a tree leading to its copy."""

        def redirect(match: re.Match[str]) -> str:
            with suppress(OSError, ValueError):
                path = os.path.expanduser(match[0])  # noqa: PTH111  Path.expanduser raises for `~mask`.
                if Path(path).is_absolute() and self._is_protected(real := Path(os.path.realpath(path))):
                    return self.place(real).as_posix() + "/" * path.endswith("/")
            return match[0]

        return self._path.sub(redirect, text)

    def _is_protected(self, real: Path) -> bool:
        return not self._roots.isdisjoint((real, *real.parents))


def _is_read_only(file: Path) -> bool:
    """The system lets no process of this user write it, rename it or delete it."""
    return not os.access(file, os.W_OK) and not os.access(file.parent, os.W_OK)


def _make_link(link: Path, target: Path) -> bool:
    try:
        link.symlink_to(target, os.path.isdir(target))  # noqa: PTH112
    except OSError:  # Windows asks for a privilege.
        return False
    return True


def _signature(file: Path) -> tuple[int, ...]:
    try:
        status = file.lstat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _gigabytes(size: int) -> str:
    return f"{size / 1e9:,.1f} GB"
