"""The backward half of the flow graph: the routes of `Values`, carrying what made a value in place of its kind."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from rl_migrate.codemods.analysis.kinds import (
    NONE,
    Class,
    Container,
    ContainerMethod,
    Function,
    Instance,
    Member,
    Origin,
    Partial,
    Super,
    Value,
)
from rl_migrate.codemods.analysis.models import library
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External, OwnModule, Unknown
from rl_migrate.codemods.analysis.records import is_record
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.analysis.values import Values

_MAX_ITEMS = 3
_CHOICES = (ast.Name, ast.IfExp, ast.BoolOp, ast.NamedExpr, ast.Await)
_ROWS = ("zipped", "numbered")


class Origins(Values):
    """Where a route depends on what an object is, as with a callee or an attribute's owner, `objects` is asked.

    Containers and definitions name their node already, and travel as they do in `Values`.
    """

    def __init__(self, objects: Values) -> None:
        super().__init__(objects.names, objects)

    def all(self, module: Module, node: ast.expr) -> frozenset[Origin | Unknown]:
        return frozenset(map(_origin, self.of(module, node)))

    def constant(self, module: Module, node: ast.Constant) -> Value:
        return Origin(module, node)

    def narrowed(self, found: Iterable[Value], module: Module, annotation: ast.expr | None) -> set[Value]:
        """An annotation does not say what made a value."""
        return set(found)

    def assigned(self, module: Module, target: ast.AST) -> Iterable[Value]:
        found, statement = super().assigned(module, target), module.parent(target)
        if isinstance(statement, ast.AugAssign):
            return [each for each in found if type(each) is Container] or [Origin(module, statement)]
        return found

    def item_of(self, origin: Origin, key: object) -> Iterable[Value]:
        if holders := self._holders(origin):
            return [each for holder in holders for each in self.containers.item(holder, key)]
        return [origin._replace(items=(*origin.items, key)) if len(origin.items) < _MAX_ITEMS else UNKNOWN]

    def _holders(self, origin: Origin) -> list[Value]:
        """The object that a call makes, if its items are followed."""
        is_made = isinstance(origin.node, ast.Call) and not origin.items
        made = self.objects.of(origin.module, origin.node) if is_made and isinstance(origin.node, ast.Call) else ()
        return list(made) if any(map(self._has_items, made)) else []

    def _has_items(self, value: Value) -> bool:
        if type(value) is not Instance:
            return False
        return type(value.of) is Class or value.of.path in library.HOLDS_MODULES or self.objects.records.is_row(value)

    def _expression(self, module: Module, node: ast.expr) -> Iterable[Value]:
        if type(node) is ast.Attribute:
            return self._attribute(module, node)
        if type(node) is ast.Call:
            return self._result(module, node)
        found = super()._expression(module, node)
        if isinstance(node, (*_CHOICES, ast.Subscript)):
            return [Origin(module, node) if type(each) is External else each for each in found]
        return [Origin(module, node) if each is UNKNOWN else each for each in found]

    def _subscript(self, module: Module, node: ast.Subscript, owner: Value) -> Iterable[Value]:
        is_opaque = owner is UNKNOWN or (type(owner) is Origin and not self._holders(owner))
        if type(owner) is Origin and type(owner.node) is ast.Constant and owner.node.value is None:
            return []
        return [Origin(module, node)] if is_opaque else super()._subscript(module, node, owner)

    def _binding(self, module: Module, binding: Binding) -> Iterable[Value]:
        found = super()._binding(module, binding)
        return [Origin(module, binding.node) if type(each) is External else each for each in found]

    def _attribute(self, module: Module, node: ast.Attribute) -> Iterator[Value]:
        for owner in self.objects.of(module, node.value):
            is_own = type(owner) in (Class, Super, OwnModule) or (type(owner) is Instance and type(owner.of) is Class)
            if is_own or is_record(owner):
                for each in self.attribute(owner, node.attr):
                    yield Origin(module, node) if type(each) in (Member, Instance) else each
            elif owner != NONE:
                yield Origin(module, node)

    def _result(self, module: Module, call: ast.Call) -> Iterator[Value]:
        for callee in self.objects.of(module, call.func):
            if functions := self.objects.indirect.runs(callee):
                yield from (each for function in functions for each in self.functions.returned(function))
            elif type(callee) is Partial:
                yield from self._of_partial(module, call, callee)
            elif type(callee) is ContainerMethod or (type(callee) is External and library.passes_on(callee.path)):
                found = list(self._call(module, call, callee))
                is_followed = any(type(each) in (Origin, Container) for each in found)
                for each in found:
                    is_new = type(each) is Instance or (each is UNKNOWN and not is_followed)
                    yield Origin(module, call) if is_new else each
            elif callee != NONE:
                yield Origin(module, call)

    def _of_partial(self, module: Module, call: ast.Call, partial: Partial) -> Iterator[Value]:
        for callee in self.objects.of(partial.module, partial.node.args[0]):
            if functions := self.objects.indirect.runs(callee):
                yield from (each for function in functions for each in self.functions.returned(function))
            else:
                yield Origin(module, call)


def _origin(value: Value) -> Origin | Unknown:
    if type(value) is Container:
        if value.form in ("values", "items", "pair"):
            view = ("values()",) if value.form == "values" else ("items()",)
            return Origin(value.module, value.node, (*view, *[None] * (value.form == "pair")))
        return Origin(value.module, value.node, (None,) if value.form in _ROWS else ())
    if type(value) is Function or type(value) is Class:
        return Origin(value.module, value.node)
    return value if type(value) is Origin else UNKNOWN
