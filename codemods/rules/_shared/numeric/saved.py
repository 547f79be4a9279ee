"""What a project writes with `torch.save`, and so what its `torch.load` may meet."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Literal, NamedTuple

from rl_migrate.codemods.analysis.calls import argument, call_of
from rl_migrate.codemods.analysis.kinds import Class, Container, Instance, Origin, Value
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import Unknown
from rl_migrate.codemods.rules._shared.numeric.operands import arrays_of
from rl_migrate.codemods.rules._shared.numeric.operations import merged
from rl_migrate.codemods.rules.base import Context

Content = Literal["plain", "refused", "other"] | Class
"""What torch loads by default, what needs an allow-list, what may need one, or an object of the project's own class."""

_REFUSED = ("numpy.", "argparse.", "pathlib.", "types.SimpleNamespace", "collections.deque", "collections.defaultdict")


class Save(NamedTuple):
    file_name: str | None
    is_object: bool
    """It writes an object of the project's own class, and not a dict or list."""
    contents: frozenset[Content]
    keys: frozenset[str | None]
    """Those that the call spells out."""


def saves(context: Context) -> list[Save]:
    names, found = context.names, []
    for module, node in names.project.mentions("save"):
        call = call_of(module, node)
        if call and names.path(module, node) == "torch.save" and (given := argument(call, 0, "obj")):
            classes = _own_classes(context.values.of(module, given))
            keys = frozenset(map(string_of, getattr(given, "keys", ())))
            contents = frozenset(classes or _contents(context, module, given))
            found.append(Save(file_name(argument(call, 1, "f")), bool(classes), contents, keys))
    return found


def file_name(path: ast.expr | None) -> str | None:
    text = string_of(path)
    return PurePath(text).name if text else None


def _contents(context: Context, module: Module, given: ast.expr) -> Iterator[Content]:
    """Objects count only in the containers of one module. Further on, too many paths meet that no run takes."""
    graph = context.graph
    for origin in graph.contents(module, given):
        if not isinstance(origin, Origin) or graph.elements(origin) is None:
            yield _content(context, origin)
            continue
        yield "other" if isinstance(origin.node, ast.Set | ast.SetComp) else "plain"
        if isinstance(origin.node, ast.expr) and (origin.module is module or graph.origins(module, given) == {origin}):
            yield from _own_classes(context.values.containers.item(Container(origin.module, origin.node), None))


def _content(context: Context, origin: Origin | Unknown) -> Content:
    array = merged(arrays_of(context).of_origins([origin]))
    if array.is_array or array.has_rank(0):
        return "refused" if array.library == "numpy" else "plain"
    if not isinstance(origin, Origin) or origin.items:
        return "other"
    node = origin.node
    if not isinstance(node, ast.Call):
        return "plain" if isinstance(node, ast.Constant | ast.JoinedStr) else "other"
    name, path = last_name(node.func), context.names.path(origin.module, node.func) or ""
    return (
        "refused" if path.startswith(_REFUSED) or name == "parse_args" else "plain" if name == "state_dict" else "other"
    )


def _own_classes(values: Iterable[Value]) -> list[Class]:
    return [value.of for value in values if isinstance(value, Instance) and isinstance(value.of, Class)]
