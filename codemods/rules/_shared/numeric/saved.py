"""What a project writes with `torch.save`, and so what its `torch.load` may meet."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.kinds import Class, Instance
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules._shared.numeric.arrays import Arrays, arrays_of
from rl_migrate.codemods.rules._shared.numeric.contents import parts_of
from rl_migrate.codemods.rules._shared.numeric.sources import Source
from rl_migrate.codemods.rules.base import Context

Content = Literal["plain", "refused", "other"] | Class
"""What torch loads by default, what needs an allow-list, what may need one, or an object of the project's own class."""

_MAX_DEPTH = 5
_REFUSED = ("numpy.", "argparse.", "pathlib.", "types.SimpleNamespace", "collections.deque", "collections.defaultdict")


@dataclass(frozen=True)
class Save:
    file_name: str | None
    is_object: bool
    """It writes an object of the project's own class, and not a dict or list."""
    contents: frozenset[Content]
    keys: frozenset[str | None]
    """Those that the call spells out."""


def saves(context: Context) -> list[Save]:
    arrays, names, found = arrays_of(context), context.names, []
    for module, node in names.project.mentions("save"):
        call = call_of(module, node)
        if call and names.path(module, node) == "torch.save" and (given := argument(call, 0, "obj")):
            held = context.values.of(module, given)
            is_object = any(isinstance(each, Instance) and isinstance(each.of, Class) for each in held)
            contents = frozenset(_contents(arrays, module, given, 0))
            keys = frozenset(map(string_of, given.keys if isinstance(given, ast.Dict) else ()))
            found.append(Save(file_name(argument(call, 1, "f")), is_object, contents, keys))
    return found


def file_name(path: ast.expr | None) -> str | None:
    text = string_of(path)
    return PurePath(text).name if text else None


def _contents(arrays: Arrays, module: Module, node: ast.expr, depth: int) -> Iterator[Content]:
    values = arrays.sources.values.of(module, node)
    own = [each.of for each in values if isinstance(each, Instance) and isinstance(each.of, Class)]
    held = arrays.of(module, node)
    if own:
        yield from own
    elif held.library == "torch" or (held.library == "python" and held.has_rank(0)):
        yield "plain"
    elif held.library == "numpy":
        yield "refused"
    elif depth > _MAX_DEPTH:
        yield "other"
    else:
        for source in arrays.sources.of(module, node):
            yield from _of_source(arrays, source, depth + 1)


def _of_source(arrays: Arrays, source: Source | None, depth: int) -> Iterator[Content]:
    node = source.node if source and source.item is None else None
    if (
        isinstance(node, ast.Constant | ast.JoinedStr)
        or getattr(getattr(node, "func", None), "attr", "") == "state_dict"
    ):
        yield "plain"
    elif source and isinstance(node, ast.expr) and (parts := parts_of(arrays.sources, source.module, node)) is not None:
        yield "other" if _may_grow(arrays, source.module, node) else "plain"
        for module, part in parts:
            yield from _contents(arrays, module, part, depth)
    elif source and isinstance(node, ast.Call):
        path = arrays.sources.names.path(source.module, node.func) or ""
        yield "refused" if path.startswith(_REFUSED) or last_name(node.func) == "parse_args" else "other"
    else:
        yield "other"


def _may_grow(arrays: Arrays, module: Module, display: ast.expr) -> bool:
    """A display tells what a container holds only if it goes straight into the file, or into another display."""
    for where, reader in arrays.sources.readers(module, display):
        parent = where.parent(reader)
        is_lent = isinstance(parent, ast.Call) and arrays.sources.names.path(where, parent.func) != "torch.save"
        if is_lent or isinstance(parent, ast.Subscript | ast.AugAssign):
            return True
    return arrays.sources.may_change(module, display)
