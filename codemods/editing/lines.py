"""Adding, replacing and removing whole statements, with their lines, comments and empty lines in order."""

from __future__ import annotations

import ast
import itertools
import re
from collections.abc import Iterator, Sequence

from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit

_REST_OF_LINE = re.compile(rb"[ \t\f]*;?[ \t\f]*(#[^\r\n]*)?(?=[\r\n]|\Z)")
_NOTHING = re.compile(r"(?!)")


def first_line(statement: ast.stmt) -> int:
    """That of its first decorator, if it has one."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


class Lines:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._code = module.document.code
        self._starts = module.document.line_starts
        self.newline = module.document.newline_at(0)

    def newline_of(self, statement: ast.stmt) -> str:
        return self._module.document.newline_at(self._module.span(statement)[1])

    def indent(self, statement: ast.stmt) -> str:
        line = self._line(statement.lineno)
        return line[: len(line) - len(line.lstrip())].decode()

    def line_break(self, statement: ast.stmt) -> str:
        """What stands between the statement and the next one of its block."""
        return self.newline_of(statement) + self.indent(statement)

    def starts_line(self, statement: ast.stmt) -> bool:
        return not self._line(statement.lineno)[: statement.col_offset].strip()

    def stands_alone(self, statement: ast.stmt) -> bool:
        return self.starts_line(statement) and bool(_REST_OF_LINE.match(self._code, self._module.span(statement)[1]))

    def trailing_comment(self, statement: ast.stmt) -> str:
        """With the blanks before it."""
        rest = _REST_OF_LINE.match(self._code, self._module.span(statement)[1])
        return rest[0].decode().replace(";", "", rest[0].lstrip().startswith(b";")) if rest and rest[1] else ""

    def after_preamble(self) -> Iterator[ast.stmt]:
        """The module's statements after its docstring and `__future__` imports."""
        for position, statement in enumerate(self._module.tree.body):
            is_docstring = not position and isinstance(statement, ast.Expr) and string_of(statement.value) is not None
            if not is_docstring and getattr(statement, "module", None) != "__future__":
                yield statement

    def insert_at_top(self, statements: Sequence[str]) -> Edit:
        first = next(self.after_preamble())
        start = self._starts[first_line(first) - 1]
        if first.col_offset:
            start = self._module.span(first)[0]
            return Edit(start, start, "".join(f"{each}; " for each in statements))
        gap = 3 if isinstance(first, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) else 2
        return Edit(start, start, self.newline.join(statements) + self.newline * gap)

    def replace(
        self, statement: ast.stmt, before: Sequence[str], own: str | None, after: Sequence[str], drop: re.Pattern[str]
    ) -> Edit:
        """Put statements around one, or with `own` None, in its place. Comments that match `drop` go with it."""
        start, end = self._module.span(statement)
        if not self.stands_alone(statement):
            return Edit(start, end, "; ".join(filter(None, [*before, own, *after])))
        rest = _REST_OF_LINE.match(self._code, end)
        assert rest is not None
        middle = [own + rest[0].decode()] if own else self.comments(statement, drop)
        return Edit(start, rest.end(), self.line_break(statement).join([*before, *middle, *after]))

    def remove(self, statements: Sequence[ast.stmt], drop: re.Pattern[str] = _NOTHING) -> Iterator[Edit]:
        numbers: list[int] = []
        for statement in statements:
            block = self._module.block(statement)
            is_last = block is not self._module.tree.body and statement is block[0] and set(block) <= set(statements)
            if is_last:
                yield self.replace(statement, [], None, ["pass"], drop)
            elif not self.stands_alone(statement):
                yield self._remove_from_line(statement, block, statements)
            elif self.comments(statement, drop):
                yield self.replace(statement, [], None, [], drop)
            else:
                numbers += range(statement.lineno, (statement.end_lineno or 0) + 1)
        for _, run in itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
            lines = [number for _, number in run]
            yield self._remove_lines(lines[0], lines[-1])

    def _remove_from_line(self, statement: ast.stmt, block: list[ast.stmt], gone: Sequence[ast.stmt]) -> Edit:
        start, end = self._module.span(statement)
        position = block.index(statement)
        for neighbour in block[position + 1 : position + 2]:
            if neighbour.lineno == statement.end_lineno:
                return Edit(start, self._module.span(neighbour)[0], "")
        if position and block[position - 1] not in gone:
            return Edit(self._module.span(block[position - 1])[1], end, "")
        return Edit(start, end, "pass")

    def _remove_lines(self, first: int, last: int) -> Edit:
        """Of two gaps that would meet, the larger stays; at the top of a file or block, none."""
        above = below = 0
        while self._is_empty(first - above - 1, first):
            above += 1
        while self._is_empty(last + below + 1, first):
            below += 1
        opens = not self._is_near(first - above - 1, first) or self._line(first - above - 1).rstrip().endswith(b":")
        last += below if opens else min(above, below)
        return Edit(self._starts[first - 1], self._starts[last], "")

    def comments(self, statement: ast.stmt, drop: re.Pattern[str] = _NOTHING) -> list[str]:
        text = self._module.text(statement) + self.trailing_comment(statement)
        return [each for each in re.findall(r"#[^\r\n]*", text) if not drop.match(each)]

    def _line(self, number: int) -> bytes:
        return self._code[self._starts[number - 1] : self._starts[number]]

    def _is_near(self, number: int, other: int) -> bool:
        part_at = self._module.document.part_at
        return 0 < number < len(self._starts) and part_at(self._starts[number - 1]) == part_at(self._starts[other - 1])

    def _is_empty(self, number: int, near: int) -> bool:
        # Not one of blanks: in a notebook, that may be a hidden magic.
        return self._is_near(number, near) and not self._line(number).strip(b"\r\n")
