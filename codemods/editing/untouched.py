"""The parts of a module that the check of an edited text can leave out."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.project.document import Splice
from rl_migrate.codemods.project.notebook import Notebook

_DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_COMPOUND = (*_DEFINITIONS, ast.If, ast.For, ast.While, ast.With)


def untouched_blocks(module: Module, splices: Sequence[Splice]) -> Iterator[Splice]:
    """`pass` for each compound statement without an edit, and for the body of a definition with edits in its head."""
    if isinstance(module.document, Notebook):  # It is rendered cell by cell.
        return
    starts = [each.start for each in splices]
    # A new parameter or binding may clash with such a declaration, wherever it stands.
    declarations = [module.span(each)[0] for each in (*module.all(ast.Global), *module.all(ast.Nonlocal))]

    def is_untouched(start: int, end: int) -> bool:
        before = bisect_right(starts, end) - 1
        return (before < 0 or splices[before].end < start) and not any(start <= each < end for each in declarations)

    pending = list(module.tree.body)
    while pending:
        node = pending.pop()
        if not isinstance(node, _COMPOUND):
            continue
        start, body, end = _start(module, node), _start(module, node.body[0]), module.span(node)[1]
        if start is not None and is_untouched(start, end) and not module.document.code.startswith(b"elif", start):
            yield Splice(start, end, b"pass")
        elif isinstance(node, _DEFINITIONS) and body is not None and is_untouched(body, end):
            yield Splice(body, end, b"pass")
        else:
            pending += [*node.body, *getattr(node, "orelse", ())]


def _start(module: Module, statement: ast.stmt) -> int | None:
    """A decorated statement starts before its own position. None if that place is not plain to see."""
    if not isinstance(statement, _DEFINITIONS) or not statement.decorator_list:
        return module.span(statement)[0]
    sign = module.span(statement.decorator_list[0])[0] - 1
    return sign if module.document.code[sign : sign + 1] == b"@" else None
