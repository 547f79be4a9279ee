"""Names the files of both sides as the user knows them: not by a temporary folder, and a notebook's lines by cell."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from rl_migrate.runner.notebook_script import NotebookScript
from rl_migrate.runner.verify.tree_diff import script_of


class Place(NamedTuple):
    path: str
    line: int | None = None
    """In a notebook, within the cell."""
    cell: int | None = None
    code: str = ""

    def __str__(self) -> str:
        return self.path + f":cell {self.cell}" * (self.cell is not None) + f":{self.line}" * (self.line is not None)


class Names:
    def __init__(self, old: Path, new: Path, prefix: str | None, mirror: Path) -> None:
        """With a `prefix`, the old tree lies in the temporary `mirror`."""
        self._old, self._new, self._prefix, self._mirror = old, new, prefix, mirror
        self._scripts: dict[Path, NotebookScript] = {}

    def text(self, text: str) -> str:
        if self._prefix is None:
            return text
        return text.replace(f"{self._old}{os.sep}", self._prefix).replace(str(self._mirror), "")

    def sentence(self, text: str, notebook: str | None) -> str:
        """One of the verdict's, which give a line by its path within the tree. It is the new side's unless they say."""

        def by_cell(match: re.Match[str]) -> str:
            place = self.place(path, int(match[2]), is_old=bool(match[1]))
            return f"{match[1] or ''} at {place._replace(path=path)}"

        if notebook is not None:
            path = os.path.normpath(notebook)
            text = re.sub(rf"(old side \w+)? at {re.escape(path)}:(\d+)", by_cell, text)
        return self.text(text)

    def error(self, line: str, *, is_old: bool) -> str:
        """A line of a traceback, or one that starts with the place of the error."""
        if start := re.match(r"(?i)(\S.*?\.ipynb):(\d+)(?=: )", line):
            line = f"{self.place(start[1], int(start[2]), is_old=is_old)}{line[start.end() :]}"
        return self.text(line)

    def place(self, path: str, line: int | None = None, *, is_old: bool = False) -> Place:
        """`line` is the number by which Python knows it."""
        file = (self._old if is_old else self._new) / path
        name = self.text(str(file))
        if line is None:
            return Place(name)
        if file.suffix.lower() == ".ipynb" and (script := self._script(file)).cells.starts:
            cell, line = script.cells.locate(line)
            return Place(name, line, cell, "".join(script.sources[cell].split("\n")[line - 1 : line]).strip())
        code = b"".join(_content(file).splitlines()[line - 1 : line])
        return Place(name, line, None, code.decode("utf-8", "replace").strip())

    def _script(self, file: Path) -> NotebookScript:
        if file not in self._scripts:
            self._scripts[file] = script_of(_content(file))
        return self._scripts[file]


def _content(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:  # The script wrote it, and that was thrown away.
        return b""
