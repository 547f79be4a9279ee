"""Where a key ends up. The flow graph follows it; this says where it must not be followed further."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from rl_migrate.codemods.analysis.forward.arguments import flag_name
from rl_migrate.codemods.analysis.forward.holders import Holder, Next
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import Class, Value
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.values import Values

KEY_LISTS = ("in_keys", "out_keys", "keys_in", "keys_out")
_INDEXES = {f"operator.{name}" for name in ("getitem", "setitem", "delitem")}
_CALLS_ON_ELEMENTS = {f"builtins.{name}" for name in ("map", "filter", "sorted", "min", "max")}


def final_uses(graph: Graph, start: Holder) -> dict[Holder, bool]:
    """The holders that do something with the key, each with whether it goes out of sight there."""
    uses = graph.forward.uses(start, table=lambda holder: _edges(graph, holder))
    found = {each: ends for each, ends in uses.ends.items() if each not in uses.passed_on or ends != {"unknown"}}
    return {each: "unknown" in ends for each, ends in (found or uses.ends).items()}


def _edges(graph: Graph, holder: Holder) -> Next | None:
    module, node, values = holder.module, holder.node, graph.values
    match parent := holder.parent:
        case ast.Tuple([first, *_]) if string_of(first) in ("next", "collector"):
            return []
        case ast.IfExp() if node is parent.test or _is_sorted_out(parent, node):
            return []
        case ast.Assign([ast.Attribute(owner, name), *_]) if name in KEY_LISTS:
            return ["library"] if any(map(values.tensordicts.sort, values.of(module, owner))) else None
        case ast.Attribute(ast.Attribute(owner), "value"):
            return [holder.at(parent)] if any(_is_enum(graph, each) for each in values.of(module, owner)) else None
        case ast.Assign() if isinstance(cls := module.parent(parent), ast.ClassDef):
            must_stay_text = _is_enum(graph, Class(module, cls))
        case _:
            must_stay_text = flag_name(holder) is not None
    return ["used", *graph.forward.after(holder)] if must_stay_text else None


def _is_enum(graph: Graph, cls: object) -> bool:
    return isinstance(cls, Class) and any(each.startswith("enum.") for each in graph.values.classes.library_bases(cls))


def _is_sorted_out(choice: ast.IfExp, node: ast.expr) -> bool:
    """The last `key` of `("next", key) if key in (...) else key`."""
    if not isinstance(choice.body, ast.Tuple) or node is not choice.orelse:
        return False
    return isinstance(choice.test, ast.Compare) and ast.dump(choice.body.elts[-1]) == ast.dump(node)


def looked_up_in(graph: Graph, use: Holder, call: ast.Call) -> set[Value] | None:
    """What the key is used on in `itemgetter(key)`, `getitem(td, key)` or `map(td.get, keys)`. None for other calls."""
    module, values = use.module, graph.values
    match values.names.path(module, call.func), call.args:
        case "operator.itemgetter", _:
            return {value for end in final_uses(graph, Holder(module, call)) for value in _given(values, end)}
        case path, [owner, use.node, *_] if path in _INDEXES and not use.steps:
            return set(values.of(module, owner))
        case "builtins.map", [ast.Attribute(owner, "get" | "pop" | "__getitem__"), use.node, *_]:
            return set(values.of(module, owner))
    return None


def _given(values: Values, getter: Holder) -> Iterable[Value]:
    module, call = getter.module, getter.call or getter.parent
    if not isinstance(call, ast.Call) or not call.args or getter.steps:
        return [UNKNOWN]
    if call.func is getter.node:
        return values.of(module, call.args[0])
    if values.names.path(module, call.func) in _CALLS_ON_ELEMENTS:
        return [value for whole in values.of(module, call.args[-1]) for value in values.containers.iterated(whole)]
    return [UNKNOWN]
