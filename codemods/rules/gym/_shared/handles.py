"""The places that name one object, going by their text. This still tells something where its value is unknown."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.kinds import Class
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.scopes import Scope
from rl_migrate.codemods.analysis.values import Values


class _Element(NamedTuple):
    container: ast.expr
    is_any: bool
    """It stands for each element, which shows that they are alike. A fixed position may pick from a pair."""


def uses_on_same(module: Module, receiver: ast.expr, name: str) -> Iterator[ast.Attribute]:
    """The module's uses of an attribute on the same variable or expression."""
    handle = _handle(module, receiver)
    return (node for node in module.attributes.get(name, ()) if _handle(module, node.value) == handle)


def uses_on_alike(
    values: Values, module: Module, receiver: ast.expr, name: str
) -> Iterator[tuple[Module, ast.Attribute]]:
    """Also those on other elements of its container, and on the same field in the classes above and below."""
    element = _element(module, receiver)
    anchor = element.container if element else receiver
    family = _family(values, module, anchor)
    handle, anchor_handle = _handle(module, receiver), _handle(module, anchor)

    def is_anchor(where: Module, node: ast.expr) -> bool:
        owner, text = _handle(where, node)
        return (owner, text) == anchor_handle or (text == anchor_handle[1] and owner in family)

    for where in dict.fromkeys([module, *family.values()]):
        for node in where.attributes.get(name, ()):
            other = _element(where, node.value) if element else None
            if element and other:
                is_alike = (element.is_any or other.is_any) and is_anchor(where, other.container)
            else:
                is_alike = not element and is_anchor(where, node.value)
            if is_alike or _handle(where, node.value) == handle:
                yield where, node


def _handle(module: Module, node: ast.expr) -> tuple[Scope | ast.ClassDef | None, Hashable]:
    if isinstance(node, ast.Name):
        scopes = module.index.scope_at[node].visible(node.id)
        return next((scope for scope in scopes if node.id in scope.bindings), None), node.id
    return next((each for each in module.ancestors(node) if isinstance(each, ast.ClassDef)), None), ast.dump(node)


def _family(values: Values, module: Module, node: ast.expr) -> dict[object, Module]:
    """For a field of `self`, the classes that share it."""
    owner = values.classes.around(module, node)
    if owner is None or not isinstance(node, ast.Attribute) or not isinstance(node.value, ast.Name):
        return {}
    if not any(getattr(each, "of", None) == owner for each in values.of(module, node.value)):
        return {}
    relatives = (*values.classes.lineage(owner), *values.classes.subclasses(owner))
    return {each.node: each.module for each in relatives if isinstance(each, Class)}


def _element(module: Module, node: ast.expr) -> _Element | None:
    if not isinstance(node, ast.Name):
        return _subscripted(node)
    scope = _handle(module, node)[0]
    bindings = scope.bindings[node.id] if isinstance(scope, Scope) else []
    found = [_taken_by(module, each.node) for each in bindings]
    return found[0] if len({each and _handle(module, each.container) for each in found}) == 1 else None


def _subscripted(node: ast.expr) -> _Element | None:
    if not isinstance(node, ast.Subscript) or isinstance(node.slice, ast.Slice):
        return None
    return _Element(node.value, literal(node.slice) is ...)


def _taken_by(module: Module, target: ast.AST) -> _Element | None:
    parent = module.parent(target)
    if isinstance(parent, ast.Assign):
        return _subscripted(parent.value)
    source = _iterated_by(module, target)
    if isinstance(source, ast.Call) and isinstance(source.func, ast.Attribute) and source.func.attr == "values":
        source = source.func.value
    return _Element(source, True) if source else None


def _iterated_by(module: Module, target: ast.AST) -> ast.expr | None:
    """What a loop's variable goes through, also by way of `enumerate`, `zip` and `items`."""
    parent = module.parent(target)
    if isinstance(parent, ast.For | ast.comprehension):
        return parent.iter
    if not isinstance(parent, ast.Tuple | ast.List) or not isinstance(call := _iterated_by(module, parent), ast.Call):
        return None
    sources: list[ast.expr | None] = []
    if isinstance(call.func, ast.Attribute) and call.func.attr == "items":
        sources = [None, call.func.value]
    elif last_name(call.func) == "enumerate":
        sources = [None, *call.args[:1]]
    elif last_name(call.func) == "zip":
        sources = [*call.args]
    return dict(zip(parent.elts, sources, strict=False)).get(target) if isinstance(target, ast.expr) else None
