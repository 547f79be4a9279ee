"""New statements beside a module's own."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Sequence

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Edit
from rl_migrate.codemods.editing.lines import Lines


def after(module: Module, statement: ast.stmt, lines: Sequence[str]) -> Edit:
    """New statements behind one. Where it shares its line, they must be simple ones."""
    layout, end = Lines(module), module.span(statement)[1]
    if not layout.stands_alone(statement):
        return Edit(end, end, "".join(f"; {line}" for line in lines))
    line_end = module.document.line_starts[statement.end_lineno or 0]
    end += len(module.document.code[end:line_end].split(b"\n")[0].rstrip(b"\r"))
    return Edit(end, end, "".join(layout.line_break(statement) + _indented(module, statement, line) for line in lines))


def before(module: Module, statement: ast.stmt, lines: Sequence[str]) -> Edit:
    layout, start = Lines(module), module.span(statement)[0]
    gap = layout.line_break(statement) if layout.starts_line(statement) else "; "
    return Edit(start, start, "".join(_indented(module, statement, line) + gap for line in lines))


def new_methods(module: Module, cls: ast.ClassDef, definitions: Sequence[Sequence[str]]) -> Edit:
    """At the end of the class. A tab in a line stands for one level of indentation."""
    lines = Lines(module)
    indent, newline = lines.indent(cls.body[-1]), lines.newline_of(cls)
    level = indent.removeprefix(lines.indent(cls)) or "    "
    end = module.span(cls)[1] + len(lines.trailing_comment(cls).encode())
    texts = (newline.join(indent + line.replace("\t", level) for line in method) for method in definitions)
    return Edit(end, end, "".join(newline * 2 + text for text in texts))


def stands_alone(module: Module, statement: ast.AST) -> bool:
    return isinstance(statement, ast.stmt) and Lines(module).stands_alone(statement)


def last_import(module: Module, at: ast.AST) -> ast.stmt | None:
    """The end of the module's first run of imports, if that comes before the node."""
    statements = Lines(module).after_preamble()
    imports = list(itertools.takewhile(lambda each: isinstance(each, ast.Import | ast.ImportFrom), statements))
    return imports[-1] if imports and module.span(imports[-1]) < module.span(at) else None


def _indented(module: Module, statement: ast.stmt, line: str) -> str:
    """A line's leading tab stands for one level, as the module writes it."""
    if not line.startswith("\t"):
        return line
    layout, parent = Lines(module), module.parent(statement)
    own = layout.indent(statement)
    level = own.removeprefix(layout.indent(parent)) if isinstance(parent, ast.stmt) else ""
    return (level or "    ") + line[1:]
