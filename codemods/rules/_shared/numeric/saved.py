"""What a project writes with `torch.save`, and so what its `torch.load` may meet."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Literal, NamedTuple

from rl_migrate.codemods.analysis.caching import per_project
from rl_migrate.codemods.analysis.calls import argument, call_of, literal
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Container, Instance, Origin, Value
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Names, Unknown
from rl_migrate.codemods.rules._shared.numeric.arrays import Arrays
from rl_migrate.codemods.rules._shared.numeric.operations import merged

Content = Literal["plain", "refused", "other"] | Class
"""What torch loads by default, what needs an allow-list, what may need one, or an object of the project's own class."""

_REFUSED = ("numpy.", "argparse.", "pathlib.", "types.SimpleNamespace", "collections.deque", "collections.defaultdict")
_PLAIN = {"builtins.str", "builtins.repr", "itertools.count", "random.getstate", "torch.get_rng_state"}
_PLAIN_OF_PLAIN = {f"builtins.{name}" for name in ("abs", "max", "min", "round", "sum")}


class Save(NamedTuple):
    file_name: str | None
    is_object: bool
    """It writes an object of the project's own class, and not a dict or list."""
    contents: frozenset[Content]
    keys: frozenset[str | None]
    """Those that the call spells out."""
    format: Literal["default", "protocol", "unzipped"]
    """torch's restricted reader knows one pickle protocol, and no longer the format before the zip file."""


@per_project
def saves(names: Names, arrays: Arrays) -> list[Save]:
    found = []
    for module, node in names.project.mentions("save"):
        call = call_of(module, node)
        if call and names.path(module, node) == "torch.save" and (given := argument(call, 0, "obj")):
            classes = _own_classes(arrays.graph.values.of(module, given))
            keys = frozenset(map(string_of, getattr(given, "keys", ())))
            contents = frozenset(classes or _contents(arrays, module, given))
            found.append(Save(file_name(argument(call, 1, "f")), bool(classes), contents, keys, _format(call)))
    return found


def _format(save: ast.Call) -> Literal["default", "protocol", "unzipped"]:
    protocol, is_zip = argument(save, 3, "pickle_protocol"), argument(save, 4, "_use_new_zipfile_serialization")
    if protocol is not None and literal(protocol) != 2:
        return "protocol"
    return "default" if is_zip is None or literal(is_zip) is True else "unzipped"


def may_keep_numpy(graph: Graph, module: Module, owner: ast.expr) -> bool:
    """Its `state_dict` is an optimizer's or a scheduler's, which keeps any rate that it is given, or its own work."""
    for value in graph.values.of(module, owner):
        if isinstance(value, Instance):
            lineage = graph.values.classes.lineage(value.of) if isinstance(value.of, Class) else [value.of]
            paths = [each.path for each in lineage if isinstance(each, External)]
            methods = {getattr(each, "name", "") for cls in lineage if type(cls) is Class for each in cls.node.body}
            if "state_dict" in methods or any(path.startswith("torch.optim.") for path in paths):
                return True
        elif value is UNKNOWN and any(graph.aliases.uses(module, owner, name) for name in ("step", "param_groups")):
            return True
    return False


def file_name(path: ast.expr | None) -> str | None:
    text = string_of(path)
    return PurePath(text).name if text else None


def _contents(arrays: Arrays, module: Module, given: ast.expr) -> Iterator[Content]:
    """Objects count only in the containers of one module. Further on, too many paths meet that no run takes."""
    graph = arrays.graph
    for origin in graph.contents(module, given):
        if not isinstance(origin, Origin) or graph.elements(origin) is None:
            yield _content(arrays, origin, set())
            continue
        yield "other" if isinstance(origin.node, ast.Set | ast.SetComp) else "plain"
        if isinstance(origin.node, ast.expr) and (origin.module is module or graph.origins(module, given) == {origin}):
            yield from _own_classes(arrays.graph.values.containers.item(Container(origin.module, origin.node), None))


def _content(arrays: Arrays, origin: Origin | Unknown, seen: set[Origin]) -> Content:
    array = merged(arrays.of_origins([origin]))
    if array.is_array or array.has_rank(0):
        return "refused" if array.library == "numpy" else "plain"
    if not isinstance(origin, Origin):
        return "other"
    module, node = origin.module, origin.node
    path = arrays.graph.names.path(module, node.func) or "" if isinstance(node, ast.Call) else ""
    name = last_name(node.func) if isinstance(node, ast.Call) else None
    if path.startswith(_REFUSED) or name == "parse_args":
        return "other" if origin.items else "refused"
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and name == "state_dict":
        return "other" if may_keep_numpy(arrays.graph, module, node.func.value) else "plain"
    if origin in seen or path in _PLAIN or name == "tolist" or _is_text(node):
        return "plain"
    seen.add(origin)
    operands = _operands(node, path)
    parts = (part for operand in operands for part in arrays.graph.contents(module, operand))
    leaves = (part for part in parts if not isinstance(part, Origin) or arrays.graph.elements(part) is None)
    return "plain" if operands and all(_content(arrays, leaf, seen) == "plain" for leaf in leaves) else "other"


def _is_text(node: ast.AST) -> bool:
    formatted = node.left if isinstance(node, ast.BinOp) else getattr(getattr(node, "func", None), "value", None)
    return isinstance(node, ast.Constant | ast.JoinedStr) or string_of(formatted) is not None


def _operands(node: ast.AST, path: str) -> list[ast.expr]:
    """Of an operation that makes plain data of plain data."""
    match node:
        case ast.BinOp(left=left, right=right) | ast.AugAssign(target=left, value=right):
            return [left, right]
        case ast.UnaryOp(operand=operand):
            return [operand]
        case ast.Call(func=ast.Attribute(value=receiver, attr="cpu" | "clone" | "detach"), args=[]):
            return [receiver]
        case ast.Call(args=arguments, keywords=[]) if path in _PLAIN_OF_PLAIN:
            return arguments
    return []


def _own_classes(values: Iterable[Value]) -> list[Class]:
    return [value.of for value in values if isinstance(value, Instance) and isinstance(value.of, Class)]
