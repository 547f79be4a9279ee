"""What differs between the two trees."""

from __future__ import annotations

import difflib
import filecmp
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.walking import PYTHON_SUFFIXES, YAML_SUFFIXES, walk
from rl_migrate.compat.pins.folders import names_in
from rl_migrate.runner.notebook_script import NotebookScript, notebook_script
from rl_migrate.runner.verify.isolation.roots import entries_below

_DEPENDENCY_FILES = ("pyproject.toml", "requirements*.txt", "setup.cfg", "setup.py", "environment*.y*ml", "Pipfile")
_SOURCES = (*PYTHON_SUFFIXES, *YAML_SUFFIXES)
_TOOL_FOLDERS = {".git", ".rl-migrate", "__pycache__", ".ipynb_checkpoints"}


@dataclass(frozen=True)
class ChangedFile:
    path: str
    """Within the trees."""
    old: bytes | None
    new: bytes | None

    @property
    def is_notebook(self) -> bool:
        return self.path.lower().endswith(".ipynb")

    @property
    def is_configuration(self) -> bool:
        return self.path.endswith(YAML_SUFFIXES)

    @property
    def lists_dependencies(self) -> bool:
        return any(Path(self.path).match(pattern) for pattern in _DEPENDENCY_FILES)

    def diff(self) -> list[str]:
        """Its lines, in unified form. That of a notebook is of its code, cell by cell."""
        old, new = (self._parts(data) for data in (self.old, self.new))
        lines = []
        for title in {**old, **new}:
            hunks = list(difflib.unified_diff(old.get(title, []), new.get(title, []), lineterm=""))[2:]
            lines += [line + title * line.startswith("@@") for line in hunks]
        return lines

    def _parts(self, data: bytes | None) -> dict[str, list[str]]:
        if self.is_notebook:
            return {f" cell {number}": source.splitlines() for number, source in script_of(data).sources.items()}
        return {"": [line.decode("utf-8", "replace") for line in (data or b"").splitlines()]}


def script_of(notebook: bytes | None) -> NotebookScript:
    """Empty if it cannot be read."""
    try:
        return notebook_script(notebook or b"")
    except UnreadableError:
        return NotebookScript()


def changed_files(old: Path, new: Path, first: str, also: Iterable[Path] = ()) -> Iterator[ChangedFile]:
    """Code, configurations and dependency files, led by `first`. `also` names files that git may ignore."""
    old, new, leader = old.resolve(), new.resolve(), Path(first)
    known = [file.relative_to(new) for file in also if file.is_relative_to(new) and file.suffix in _SOURCES]
    for path in sorted({leader, *known, *_files(old, new), *_files(new, old)}, key=lambda path: (path != leader, path)):
        file = ChangedFile(path.as_posix(), _content(old / path), _content(new / path))
        # A configuration that only one tree has may be the log of a run, or hold keys.
        if file.old != file.new and not (file.is_configuration and None in (file.old, file.new)):
            yield file


def shared_file_differs(old: Path, new: Path) -> bool:
    """Whether any file that both trees have does, of whatever kind."""
    for entry in entries_below(new):
        path = Path(entry.path).relative_to(new)
        with suppress(OSError):
            is_compared = _TOOL_FOLDERS.isdisjoint(path.parts) and entry.is_file() and (old / path).is_file()
            if is_compared and not (old / path).samefile(entry) and not filecmp.cmp(old / path, entry, shallow=False):
                return True
    return False


def _files(tree: Path, other: Path) -> set[Path]:
    files = [
        *walk(tree, tree),
        *(tree / name for name in names_in(tree) if any(map(Path(name).match, _DEPENDENCY_FILES))),
    ]
    inner = other if other != tree and other.is_relative_to(tree) else None
    return {
        file.relative_to(tree)
        for file in files
        if file.is_relative_to(tree) and not (inner and file.is_relative_to(inner))
    }


def _content(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None
