"""An earlier state of the project, laid out in a temporary folder beside all that has not changed since."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.project.walking import PYTHON_SUFFIXES, is_environment
from rl_migrate.codemods.writing.journal import FOLDER
from rl_migrate.compat.pins.folders import names_in
from rl_migrate.runner.verify.isolation.roots import entries_below

_LEFT_OUT = ("__pycache__", FOLDER)
_LARGEST_COPY, _ALL_COPIES = 1_000_000, 100_000_000
_MANY_ENTRIES = 2000


@dataclass(frozen=True)
class Content:
    data: bytes
    is_executable: bool = False
    is_link: bool = False


@dataclass(frozen=True)
class Earlier:
    files: Mapping[Path, Content | None]
    """Those that were not as they are now, by real path. None for one that was not there."""
    title: str
    """Such as "revision HEAD"."""
    prefix: str
    """Stands before a path within the tree, to name the earlier file."""
    notes: Sequence[str] = ()


def mirrored(path: Path, mirror: Path) -> Path:
    return mirror.joinpath(path.drive.strip(":\\"), *path.parts[1:])


class Layout:
    """Whole paths are mirrored, so that `..` leads where it did. What is neither in the tree nor changed is a link."""

    def __init__(self, earlier: Earlier, tree: Path, mirror: Path) -> None:
        self._files, self._tree, self._mirror = earlier.files, tree, mirror
        self._ways = {tree, *tree.parents, *(parent for file in earlier.files for parent in file.parents)}
        self._room = _ALL_COPIES

    def make(self) -> Path:
        """Gives the earlier tree."""
        self._folder(Path(self._tree.anchor))
        for file, content in self._files.items():
            if content is not None:
                self._write(mirrored(file, self._mirror), content)
        for file in (file for file, content in self._files.items() if content is None):
            self._remove_empty_folders(file)
        return mirrored(self._tree, self._mirror)

    def _folder(self, top: Path) -> None:
        pending = [top]
        while pending:
            folder = pending.pop()
            mirrored(folder, self._mirror).mkdir(parents=True)
            is_inside = folder.is_relative_to(self._tree)
            names = {*names_in(folder), *(way.name for way in self._ways if way.parent == folder != way)}
            for path in sorted(folder / name for name in names.difference(_LEFT_OUT)):
                if path in self._ways and self._files.get(path) is None:
                    pending.append(path)
                elif path in self._files:
                    continue
                elif path.name == ".git" and path.is_dir():
                    self._repository(path)
                elif not is_inside or not _is_plain_folder(path):
                    self._entry(path, is_inside)
                elif not (_is_data_set(path) and self._link_data_set(path)):
                    pending.append(path)

    def _link_data_set(self, folder: Path) -> bool:
        """Where that is cheap, the folder itself is a real one, since `shutil.rmtree` refuses a link."""
        place, names = mirrored(folder, self._mirror), names_in(folder)
        if not _link(place, folder):
            return False
        if len(names) <= _MANY_ENTRIES:
            place.unlink()
            place.mkdir()
            for name in names:
                _link(place / name, folder / name)
        return True

    def _entry(self, path: Path, is_inside: bool) -> None:
        place = mirrored(path, self._mirror)
        with suppress(FileNotFoundError, PermissionError):
            if path.is_symlink():
                target = Path(os.path.realpath(path))
                leads_in = target in self._ways or target in self._files or target.is_relative_to(self._tree)
                _link(place, mirrored(target, self._mirror) if leads_in else target)
                return
            is_own_file = is_inside and path.is_file()
            is_linked = not (is_own_file and self._is_copied(path)) and _link(place, path)
            if is_own_file and not is_linked:
                shutil.copy2(path, place)

    def _is_copied(self, file: Path) -> bool:
        """Code always is, since Python and the recorder follow a link to the other tree."""
        size = file.stat().st_size
        if file.suffix in PYTHON_SUFFIXES or (not file.suffix and size < _LARGEST_COPY):
            return True
        if size > min(_LARGEST_COPY, self._room):
            return False
        self._room -= max(size, 4096)
        return True

    def _repository(self, folder: Path) -> None:
        """With an index of its own: git, if the script calls it, would bring the user's up to date with this tree."""
        mirrored(folder, self._mirror).mkdir()
        for path in (folder / name for name in names_in(folder)):
            with suppress(FileNotFoundError, PermissionError):
                if path.is_file():
                    shutil.copy2(path, mirrored(path, self._mirror))
                else:
                    _link(mirrored(path, self._mirror), path)

    def _write(self, place: Path, content: Content) -> None:
        if content.is_link:
            target = Path(os.fsdecode(content.data))
            _link(place, mirrored(target, self._mirror) if target.is_absolute() else target)
        else:
            with place.open("xb") as stream:  # Never through a link.
                stream.write(content.data)
            place.chmod(0o755 if content.is_executable else 0o644)

    def _remove_empty_folders(self, file: Path) -> None:
        """One that only held files which came later would be imported as a package."""
        with suppress(OSError):
            for folder in file.parents:
                if folder == self._tree or self._files.get(folder) is not None:
                    return
                mirrored(folder, self._mirror).rmdir()


def _is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink() and path.name != "node_modules" and not is_environment(str(path))


def _is_data_set(folder: Path) -> bool:
    """Many files and no code. Laying them out one by one would take minutes."""
    count = 0
    for entry in entries_below(folder):
        if entry.name.endswith(tuple(PYTHON_SUFFIXES)):
            return False
        count += 1
    return count > _MANY_ENTRIES


def _link(link: Path, target: Path) -> bool:
    try:
        link.symlink_to(target, os.path.isdir(link.parent / target))  # noqa: PTH112  It does not raise.
    except OSError:  # Windows asks for a privilege.
        return False
    return True
