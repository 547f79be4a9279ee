"""Edits, and how those of many rules combine: an edit inside another is made first."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rl_migrate.codemods.project.document import Splice, spliced


class EditError(Exception):
    """An edit that cannot be made. The message says why."""


class FailedEditError(EditError):
    """The tool is at fault, and not a conflict with another edit, so the edits tied to this one are held back."""


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    change: str | Callable[[str], str]
    """The new text, or a function of the slice as the edits inside it have left it."""
    layer: int = 0
    """Of two functions on one slice, the lower layer is applied first."""


@dataclass(frozen=True)
class Import:
    """`from module import name as asname`, or without a name, `import module as asname`."""

    module: str
    name: str | None = None
    asname: str | None = None


@dataclass(frozen=True)
class Fix:
    """What one finding changes. It is made whole or not at all."""

    edits: tuple[Edit, ...] = ()
    needs: tuple[tuple[Import, ast.stmt | None], ...] = ()
    """Imports to add, each beside an import statement, or with None at the top of the file."""
    replaces: tuple[tuple[ast.alias, Import | None], ...] = ()
    releases: tuple[ast.Name, ...] = ()
    """Reads that the edits take away. An import that loses its last one is removed."""

    @staticmethod
    def joined(fixes: Iterable[Fix]) -> Fix:
        parts = list(fixes)
        return Fix(
            tuple(edit for part in parts for edit in part.edits),
            tuple(need for part in parts for need in part.needs),
            tuple(pair for part in parts for pair in part.replaces),
            tuple(node for part in parts for node in part.releases),
        )


def compose(code: bytes, edits: Iterable[Edit]) -> list[Splice]:
    """Sorted, disjoint splices. Insertions at one place keep their order, and stay outside a slice that they touch."""
    pending = sorted(dict.fromkeys(edits), key=_outer_first)[::-1]

    def made(edit: Edit) -> Splice:
        inner = []
        while pending and pending[-1].start < edit.end:
            if pending[-1].end > edit.end or isinstance(edit.change, str):
                raise EditError("two edits overlap")
            inner.append(made(pending.pop()))
        text = edit.change
        if not isinstance(text, str):
            text = text(spliced(code, inner, edit.start, edit.end).decode())
        return Splice(edit.start, edit.end, text.encode())

    splices = []
    while pending:
        splices.append(made(pending.pop()))
    return splices


def _outer_first(edit: Edit) -> tuple[int, bool, int, bool, int]:
    return edit.start, edit.end > edit.start, -edit.end, isinstance(edit.change, str), -edit.layer
