"""Plain dicts that hold the entries of a transition. Their keys have moved too, but take no tuple."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.kinds import Container, Function, Instance, Value
from rl_migrate.codemods.analysis.models.tensordicts import AS_A_DICT
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.values import Values

TRANSITIONS = ("transition", "batch")


def is_transition(values: Values, module: Module, node: ast.expr, roles: Collection[str] = TRANSITIONS) -> bool:
    return any(isinstance(each, Instance) and each.role in roles for each in values.of(module, node))


def is_copy(values: Values, value: Value, roles: Collection[str] = TRANSITIONS) -> bool:
    """It is `td.to_dict()`, `dict(td)`, `{**td}`, or a comprehension that keeps the keys of `td`."""
    if isinstance(value, Instance) and value.of == AS_A_DICT and value.site:
        return is_transition(values, value.site.module, vars(value.site.call.func)["value"], roles)
    if not isinstance(value, Container) or not is_dict(value):
        return False
    return any(is_transition(values, value.module, _viewed(each), roles) for each in _sources(value.node))


def spread_parameters(values: Values, keys: Collection[str], prefix: str) -> Iterator[tuple[Module, ast.keyword, str]]:
    """Each `f(**td)` whose function has a parameter that is named after a moved key."""
    for module in (each for each in map(values.project.load, values.project.files) if isinstance(each, Module)):
        for spread in module.keywords.get(None, ()):
            call = module.parent(spread)
            callees = values.of(module, call.func) if isinstance(call, ast.Call) else ()
            signatures = (each.node.args for each in callees if isinstance(each, Function))
            names = sorted(each.arg for one in signatures for each in (*one.args, *one.kwonlyargs))
            moved = [each for each in names if each in keys or (prefix and each.startswith(prefix))]
            if moved and _is_or_copies(values, module, spread.value):
                yield module, spread, moved[0]


def _is_or_copies(values: Values, module: Module, node: ast.expr) -> bool:
    return is_transition(values, module, node) or any(is_copy(values, each) for each in values.of(module, node))


def _sources(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Dict):
        return [value for key, value in zip(node.keys, node.values, strict=True) if key is None]
    if isinstance(node, ast.DictComp):
        loop = node.generators[0]
        key = loop.target.elts[0] if isinstance(loop.target, ast.Tuple) else loop.target
        return [loop.iter] if isinstance(key, ast.Name) and key.id == getattr(node.key, "id", None) else []
    return node.args[:1] if isinstance(node, ast.Call) else []


def _viewed(node: ast.expr) -> ast.expr:
    is_view = isinstance(node, ast.Call) and last_name(node.func) in ("keys", "items") and not node.args
    return getattr(node.func, "value", node) if is_view and isinstance(node, ast.Call) else node
