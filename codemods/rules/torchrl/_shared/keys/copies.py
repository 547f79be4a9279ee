"""Plain dicts that hold the entries of a transition. Their keys have moved too, but take no tuple."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from rl_migrate.codemods.analysis.containers import is_dict
from rl_migrate.codemods.analysis.kinds import Container, Function, Instance, Value
from rl_migrate.codemods.analysis.models.accesses import listed
from rl_migrate.codemods.analysis.models.tensordicts import AS_A_DICT, is_transition
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.values import Values


def copied(values: Values, value: Value) -> list[Value]:
    """`td` of `td.to_dict()`, `dict(td)`, `{**td}`, or a comprehension that keeps the keys of `td`."""
    if isinstance(value, Instance) and value.of == AS_A_DICT and value.site:
        return list(values.of(value.site.module, vars(value.site.call.func)["value"]))
    if not isinstance(value, Container) or not is_dict(value):
        return []
    return [held for source in _sources(value.node) for held in values.of(value.module, listed(source) or source)]


def spread_parameters(values: Values, is_moved: Callable[[str], bool]) -> Iterator[tuple[Module, ast.keyword, str]]:
    """Each `f(**td)` whose function has a parameter that is named after a moved key."""
    for module in (each for each in map(values.project.load, values.project.files) if isinstance(each, Module)):
        for spread in module.keywords.get(None, ()):
            call = module.parent(spread)
            callees = values.of(module, call.func) if isinstance(call, ast.Call) else ()
            signatures = (callee.node.args for callee in callees if isinstance(callee, Function))
            names = (parameter.arg for listing in signatures for parameter in (*listing.args, *listing.kwonlyargs))
            moved = sorted(filter(is_moved, names))
            held = values.of(module, spread.value) if moved else ()
            if any(is_transition(each) for value in held for each in (value, *copied(values, value))):
                yield module, spread, moved[0]


def _sources(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Dict(keys, entries):
            return [entry for key, entry in zip(keys, entries, strict=True) if key is None]
        case ast.DictComp(ast.Name(name), _, [loop, *_]):
            return [loop.iter] if ast.unparse(looped_key(loop)) == name else []
    return node.args[:1] if isinstance(node, ast.Call) else []


def looped_key(loop: ast.For | ast.comprehension) -> ast.expr:
    return loop.target.elts[0] if isinstance(loop.target, ast.Tuple) else loop.target
