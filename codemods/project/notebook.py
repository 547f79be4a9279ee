"""A notebook as one Python module. Only the source of a changed cell is written again."""

from __future__ import annotations

import itertools
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document, Position, Splice, spliced
from rl_migrate.codemods.project.json_spans import Member, member_named, members
from rl_migrate.codemods.project.limits import check_size
from rl_migrate.codemods.project.magics import mask

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# Ends each cell, also one whose last line has no line end, and belongs to none.
_AFTER_CELL = b"\n\n"
# IPython runs a cell that is indented as a whole.
_INDENTED = re.compile(rb"(?:[ \t]*(?:#[^\r\n]*)?\r?\n)*[ \t]+[^\s#]")
_BEFORE_INDENTED_CELL = b"if 1:\n"


@dataclass(frozen=True)
class _Cell:
    number: int
    stored: Member
    source: bytes
    start: int
    offset: int
    """Of its source, which follows the start at once unless the cell is indented."""


class Notebook(Document):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._json = self.code.decode()
        self._cells: list[_Cell] = []
        self._pieces: dict[int, list[tuple[int, int]]] = {}
        """By cell, where each string of its source starts: in the source, and in the JSON."""
        code, hidden = bytearray(), bytearray()
        for number, stored, source in self._code_cells():
            check_size(len(code) + len(source), what="its code")
            masked, magics = mask(source)
            start = len(code)
            code += _BEFORE_INDENTED_CELL if _INDENTED.match(masked) else b""
            self._cells.append(_Cell(number, stored, source, start, len(code)))
            code += masked + _AFTER_CELL
            hidden += magics + b"\n"
        self.code, self.passed_over = bytes(code), hidden.decode()

    def part_at(self, offset: int) -> int:
        return bisect_right(self._cells, offset, key=lambda cell: cell.start) - 1

    def locate(self, offset: int) -> Position:
        cell = self._cells[self.part_at(offset)]
        before = cell.source[: max(offset - cell.offset, 0)].decode(errors="ignore")
        if cell.number not in self._pieces:
            pieces = (
                list(members(self._json, cell.stored.start)) if isinstance(cell.stored.value, list) else [cell.stored]
            )
            starts = itertools.accumulate((len(piece.value) for piece in pieces[:-1]), initial=0)
            self._pieces[cell.number] = list(zip(starts, (piece.start for piece in pieces), strict=True))
        places = self._pieces[cell.number]
        _, place = places[bisect_right(places, len(before), key=lambda each: each[0]) - 1]
        column = len(before) - before.rfind("\n")
        return Position(self._json_line(place), column, (cell.number, before.count("\n") + 1))

    def render(self, splices: Sequence[Splice]) -> bytes:
        rewritten = []
        place = end = 0  # The same spot of the JSON, in characters and in bytes.
        for index, in_cell in itertools.groupby(splices, lambda splice: self.part_at(splice.start)):
            cell = self._cells[index]
            own = [
                Splice(max(each.start - cell.offset, 0), max(each.end - cell.offset, 0), each.text) for each in in_cell
            ]
            source = spliced(cell.source, own).decode()
            if not cell.source.endswith(b"\n"):
                source = source.removesuffix("\n")
            start = end + len(self._json[place : cell.stored.start].encode())
            place, end = cell.stored.end, start + len(self._json[cell.stored.start : cell.stored.end].encode())
            rewritten.append(Splice(start, end, self._stored_form(cell.stored, source).encode()))
        return self._encoded(self._json.encode(), rewritten)

    def _stored_form(self, stored: Member, source: str) -> str:
        """The source as JSON, laid out and escaped as the cell was."""
        as_ascii = self._json[stored.start : stored.end].isascii()
        if isinstance(stored.value, str):
            return json.dumps(source, ensure_ascii=as_ascii)
        old = list(members(self._json, stored.start))
        spelled = {piece.value: self._json[piece.start : piece.end] for piece in old}
        lines = [spelled.get(line) or json.dumps(line, ensure_ascii=as_ascii) for line in _LINE.findall(source)]
        opening, closing = self._json[stored.start : old[0].start], self._json[old[-1].end : stored.end]
        between = self._json[old[0].end : old[1].start] if len(old) > 1 else "," + opening[1:]
        return opening + between.join(lines) + closing if lines else "[]"

    def _code_cells(self) -> Iterator[tuple[int, Member, bytes]]:
        try:
            notebook = json.loads(self._json)
        except json.JSONDecodeError as error:
            raise UnreadableError(f"it is not valid JSON: {error.msg}", error.lineno, error.colno) from None
        except (RecursionError, ValueError):
            raise UnreadableError("its JSON is too deep or too large to read") from None
        if isinstance(notebook, dict) and "worksheets" in notebook:
            raise UnreadableError("it has notebook format 3; run `jupyter nbconvert --to notebook --inplace` on it")
        if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
            raise UnreadableError("it has no list of cells")
        cells = member_named(self._json, self._json.index("{"), "cells")
        if cells is None or not _is_python(notebook.get("metadata")):
            return
        for number, cell in enumerate(members(self._json, cells.start), 1):
            if isinstance(cell.value, dict) and cell.value.get("cell_type") != "code":
                continue
            try:
                source = "".join(cell.value["source"]).encode()
            except (KeyError, TypeError, UnicodeError):
                raise UnreadableError(f"cell {number} has no source text", self._json_line(cell.start)) from None
            stored = member_named(self._json, cell.start, "source")
            if stored and source:
                yield number, stored, source

    def _json_line(self, place: int) -> int:
        return bisect_right(self._json_line_starts, place)

    @cached_property
    def _json_line_starts(self) -> list[int]:
        return [0, *(line_end.end() for line_end in re.finditer("\n", self._json))]


def _is_python(metadata: object) -> bool:
    for section, key in (("language_info", "name"), ("kernelspec", "language")):
        entries = metadata.get(section) if isinstance(metadata, dict) else None
        if isinstance(entries, dict) and entries.get(key):
            return "python" in str(entries[key]).lower()
    return True
