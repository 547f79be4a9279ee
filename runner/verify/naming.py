"""Names the files of both sides as the user knows them: not by a temporary folder, and a notebook's lines by cell."""

from __future__ import annotations

import os
import re
from pathlib import Path

from rl_migrate.runner.notebook_script import NotebookScript
from rl_migrate.runner.verify.tree_diff import script_of

_NOTEBOOK_LINE = re.compile(r"(?i)\.ipynb:\d+")


class Names:
    def __init__(self, old: Path, new: Path, prefix: str | None, mirror: Path) -> None:
        """With a `prefix`, the old tree lies in the temporary `mirror`."""
        self._old, self._new, self._prefix, self._mirror = old, new, prefix, mirror
        self._scripts: dict[Path, NotebookScript] = {}

    def text(self, text: str) -> str:
        if self._prefix is None:
            return text
        return text.replace(f"{self._old}{os.sep}", self._prefix).replace(str(self._mirror), "")

    def place(self, place: str) -> str:
        """Of `file:line`."""
        file, _, line = place.rpartition(":")
        if _NOTEBOOK_LINE.search(place) and (cells := self._script(Path(file)).cells).starts:
            place = cells.place(file, int(line))
        return self.text(place)

    def code(self, place: str) -> str | None:
        """The line of a notebook. None for another file."""
        file, _, line = place.rpartition(":")
        if not _NOTEBOOK_LINE.search(place) or not (script := self._script(Path(file))).cells.starts:
            return None
        number, line_in_cell = script.cells.locate(int(line))
        return "".join(script.sources[number].split("\n")[line_in_cell - 1 : line_in_cell]).strip()

    def in_new(self, path: str, line: int | None = None) -> str:
        return str(self._new / path) if line is None else self.place(f"{self._new / path}:{line}")

    def _script(self, file: Path) -> NotebookScript:
        if file not in self._scripts:
            self._scripts[file] = script_of(file.read_bytes() if file.is_file() else None)
        return self._scripts[file]
