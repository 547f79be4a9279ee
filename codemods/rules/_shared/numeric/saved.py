"""What a project writes with `torch.save`, and so what its `torch.load` may meet."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.kinds import Class, Container, Instance, Origin, Value
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Unknown
from rl_migrate.codemods.rules._shared.numeric.arrays import Arrays, arrays_of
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
            is_object = bool(_own_classes(held))
            contents = frozenset(_contents(arrays, module, given, 0))
            keys = frozenset(map(string_of, given.keys if isinstance(given, ast.Dict) else ()))
            found.append(Save(file_name(argument(call, 1, "f")), is_object, contents, keys))
    return found


def file_name(path: ast.expr | None) -> str | None:
    text = string_of(path)
    return PurePath(text).name if text else None


def _contents(arrays: Arrays, module: Module, node: ast.expr, depth: int, is_near: bool = True) -> Iterator[Content]:
    """Objects count only in the containers of one module. Further on, too many paths meet that no run takes."""
    own = _own_classes(arrays.graph.values.of(module, node))
    held = arrays.of(module, node)
    if own and depth:
        yield "other"
    elif own:
        yield from own
    elif held.library == "torch" or (held.library == "python" and held.has_rank(0)):
        yield "plain"
    elif held.library == "numpy":
        yield "refused"
    else:
        origins = arrays.graph.origins(module, node)
        for origin in origins:
            is_beside = len(origins) == 1 or getattr(origin, "module", None) is module
            yield from _of_origin(arrays, origin, depth + 1, is_near and is_beside)


def _own_classes(values: Iterable[Value]) -> list[Class]:
    return [each.of for each in values if isinstance(each, Instance) and isinstance(each.of, Class)]


def _of_origin(arrays: Arrays, origin: Origin | Unknown, depth: int, is_near: bool) -> Iterator[Content]:
    if not isinstance(origin, Origin) or origin.items or depth > _MAX_DEPTH:
        yield "other"
        return
    module, node = origin.module, origin.node
    name = last_name(node.func) if isinstance(node, ast.Call) else None
    path = arrays.graph.names.path(module, node.func) if isinstance(node, ast.Call) else None
    if isinstance(node, ast.Constant | ast.JoinedStr) or name == "state_dict":
        yield "plain"
    elif (path or "").startswith(_REFUSED) or name == "parse_args":
        yield "refused"
    elif (elements := arrays.graph.elements(origin)) is not None and not isinstance(node, ast.Set | ast.SetComp):
        yield "plain"
        if isinstance(node, ast.expr) and is_near:
            yield from _own_classes(arrays.graph.values.containers.item(Container(module, node), None))
        for each in elements:
            if isinstance(each, Origin) and isinstance(each.node, ast.expr) and not each.items:
                yield from _contents(arrays, each.module, each.node, depth, is_near and each.module is module)
            else:
                yield "other"
    else:
        yield "other"
