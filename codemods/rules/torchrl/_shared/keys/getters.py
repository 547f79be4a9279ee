"""Look-ups that a function makes for the code: `itemgetter(key)`, `getitem(td, key)` and `map(td.get, keys)`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.forward.holders import Holder
from rl_migrate.codemods.analysis.graph import Graph
from rl_migrate.codemods.analysis.kinds import NONE, Value
from rl_migrate.codemods.analysis.names import UNKNOWN
from rl_migrate.codemods.analysis.values import Values
from rl_migrate.codemods.rules.torchrl._shared.keys.uses import final_uses

_INDEXES = {f"operator.{name}" for name in ("getitem", "setitem", "delitem")}
_CALLS_ON_ELEMENTS = {f"builtins.{name}" for name in ("map", "filter", "sorted", "min", "max")}


def looked_up_in(values: Values, use: Holder, call: ast.Call) -> set[Value] | None:
    """What the key, an argument of the call, is used on. None if the call is no such look-up."""
    module, path = use.module, values.names.path(use.module, call.func)
    if path == "operator.itemgetter":
        return {
            value
            for end in final_uses(values.names.shared(Graph), Holder(module, call))
            for value in _given(values, end)
        } - {NONE}
    if call.args[1:2] != [use.node]:
        return None
    first = call.args[0]
    if path in _INDEXES and not use.steps:
        return set(values.of(module, first) - {NONE})
    if path == "builtins.map" and isinstance(first, ast.Attribute) and first.attr in ("get", "pop", "__getitem__"):
        return set(values.of(module, first.value) - {NONE})
    return None


def _given(values: Values, getter: Holder) -> Iterator[Value]:
    module = getter.module
    call = module.parent(getter.parent) if isinstance(getter.parent, ast.keyword) else getter.parent
    if not isinstance(call, ast.Call) or not call.args or getter.steps:
        yield UNKNOWN
    elif call.func is getter.node:
        yield from values.of(module, call.args[0])
    elif values.names.path(module, call.func) in _CALLS_ON_ELEMENTS:
        yield from (value for each in values.of(module, call.args[-1]) for value in values.containers.iterated(each))
    else:
        yield UNKNOWN
