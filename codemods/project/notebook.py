"""A notebook's cells as one Python text. Only the source of a changed cell is written again."""

from __future__ import annotations

import itertools
import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rl_migrate.codemods.errors import UnreadableError
from rl_migrate.codemods.project.document import Document, Hidden, Position, Splice, spliced
from rl_migrate.codemods.project.json_spans import Member, member_named, members
from rl_migrate.codemods.project.limits import check_code, check_size
from rl_migrate.codemods.project.magics import blanked, mask, script_in, unknown_magic
from rl_migrate.codemods.project.reserved import with_stand_ins, without_stand_ins
from rl_migrate.codemods.project.syntax import Fault, try_parse

KERNEL = 0
"""The module of the cells that share the notebook's namespace."""
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# Ends each cell, also one whose last line has no line end, and belongs to none.
_AFTER_CELL = b"\n\n"
# IPython runs a cell that is indented as a whole.
_INDENTED = re.compile(rb"(?:[ \t]*(?:#[^\r\n]*)?\r?\n)*[ \t]+[^\s#]")
_BEFORE_INDENTED_CELL = b"if 1:\n"


@dataclass(frozen=True, eq=False)
class _Cell:
    number: int
    stored: Member
    source: bytes
    start: int
    offset: int
    """Of its source, which follows the start at once unless the cell is indented."""


class Notebook(Document):
    def __init__(self, data: bytes, module: int | None = None) -> None:
        """With a `module`, `KERNEL` or a key of `scripts`, the text has only the cells of that one."""
        super().__init__(data)
        self._json, self._module = self.code.decode(), module
        self._cells: list[_Cell] = []
        self._pieces: dict[int, list[tuple[int, int]]] = {}
        """By cell, where each string of its source starts: in the source, and in the JSON."""
        self.scripts: dict[int, str | None] = {}
        """By their first cell, the modules that magics write, each with its file, or run in another process."""
        self.sources: list[bytes] = []
        """Of all code cells."""
        code, names, size = bytearray(), list[bytes](), 0
        for number, stored, source in self._code_cells():
            check_size(size := size + len(source), what="its code")
            self.sources.append(source)
            own = self._module_of(number, source)
            if module in (own, None):
                cell = _Cell(number, stored, source, len(code), len(code))
                code += self._add(cell, names, is_appended=bool(module) and own < number)
        self.code, self.passed_over = bytes(code), b"\n".join(names).decode()

    def _add(self, cell: _Cell, names: list[bytes], is_appended: bool) -> bytes:
        """The cell's code. One that is appended to a file may go on in the block where that ends."""
        masked = mask(with_stand_ins(cell.source))
        lead = _BEFORE_INDENTED_CELL if _INDENTED.match(masked.code) else b""
        check_code(text := lead + masked.code)
        fault = try_parse(text.decode())
        if magic := unknown_magic(cell.source):
            fault = Fault(f"it is not known how %%{magic} runs its code", 1, 1)
        if isinstance(fault, Fault):
            self._cells.append(cell)
            at = self.locate(cell.start + len(b"".join(text.splitlines(True)[: fault.line - 1])) - len(lead))
            error = UnreadableError(fault.cause, at.line, fault.column, at.cell)
            self.hidden.append(Hidden(cell.start, cell.source, error))
            names.append(cell.source)
            return blanked(cell.source) + _AFTER_CELL
        lead = b"" if is_appended else lead
        self._cells.append(cell := replace(cell, offset=cell.start + len(lead)))
        self.hidden += [Hidden(cell.offset + start, cell.source[start:end]) for start, end in masked.hidden]
        names += masked.names
        return lead + masked.code + _AFTER_CELL

    def _module_of(self, number: int, source: bytes) -> int:
        script = script_in(source)
        if script is None:
            return KERNEL
        earlier = [each for each, file in self.scripts.items() if script.appends and file == script.file]
        first = max(earlier, default=number)
        self.scripts[first] = script.file
        return first

    def reopened(self, data: bytes) -> Notebook:
        return Notebook(data, self._module)

    def merged(self, edited: Sequence[bytes]) -> bytes:
        """The notebook with the changes of several copies, each of which has edited other cells."""
        sources: dict[_Cell, bytes] = {}
        for data in edited:
            new = {cell.number: cell.source for cell in Notebook(data, self._module)._cells}
            sources |= {cell: new.get(cell.number, b"") for cell in self._cells if new.get(cell.number) != cell.source}
        return self._with_sources(sources)

    def part_at(self, offset: int) -> int:
        return bisect_right(self._cells, offset, key=lambda cell: cell.start) - 1

    def locate(self, offset: int) -> Position:
        cell = self._cells[self.part_at(offset)]
        before = cell.source[: max(offset - cell.offset, 0)].decode(errors="ignore")
        if cell.number not in self._pieces:
            pieces = [cell.stored] if isinstance(cell.stored.value, str) else [*members(self._json, cell.stored.start)]
            starts = itertools.accumulate((len(piece.value) for piece in pieces[:-1]), initial=0)
            self._pieces[cell.number] = list(zip(starts, (piece.start for piece in pieces), strict=True))
        places = self._pieces[cell.number]
        _, place = places[bisect_right(places, len(before), key=lambda each: each[0]) - 1]
        column = len(before) - before.rfind("\n")
        return Position(self._json_line(place), column, (cell.number, before.count("\n") + 1))

    def render(self, splices: Sequence[Splice]) -> bytes:
        sources = {}
        for cell, in_cell in itertools.groupby(splices, lambda splice: self._cells[self.part_at(splice.start)]):
            own = [Splice(max(start - cell.offset, 0), max(end - cell.offset, 0), new) for start, end, new in in_cell]
            source = without_stand_ins(spliced(cell.source, own), cell.source)
            sources[cell] = source if cell.source.endswith(b"\n") else source.removesuffix(b"\n")
        return self._with_sources(sources)

    def _with_sources(self, sources: Mapping[_Cell, bytes]) -> bytes:
        parts, end = [], 0
        for cell in filter(sources.__contains__, self._cells):
            parts += [self._json[end : cell.stored.start], self._stored_form(cell.stored, sources[cell].decode())]
            end = cell.stored.end
        return self._encoded(self._json, "".join([*parts, self._json[end:]]))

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
