"""The backward half of the flow graph: the routes of `Values`, carrying what made a value in place of its kind."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count

from rl_migrate.codemods.analysis.containers import Containers, can_change, change_at, shape_of
from rl_migrate.codemods.analysis.forward.holders import Holder, Next, Uses
from rl_migrate.codemods.analysis.forward.walk import Forward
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
from rl_migrate.codemods.analysis.models.wrappers import wrapped_methods
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External, OwnModule, Unknown
from rl_migrate.codemods.analysis.records import is_record
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.analysis.solver import union
from rl_migrate.codemods.analysis.values import Values

_MAX_ITEMS = 3
_MAX_NESTING = 2
_MAX_HOLDERS = 60
_CHOICES = (ast.Name, ast.IfExp, ast.BoolOp, ast.NamedExpr, ast.Await, ast.Subscript)
_DISPLAYS = (ast.List, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.Call)
_ROWS = ("zipped", "numbered")


class _Containers(Containers):
    """Finds the changes to a container in the whole project, by following it forwards."""

    def __init__(self, values: Values, forward: Forward) -> None:
        super().__init__(values)
        self._forward = forward
        self._uses = cache(self._near_uses)

    def _near_uses(self, start: Holder) -> Uses:
        """Some containers reach much of a project. Past the bounds, anything may be put into them."""
        visits = count()

        def bounded(holder: Holder) -> Next | None:
            is_far = len(holder.steps) > _MAX_NESTING or next(visits) > _MAX_HOLDERS
            return ["unknown"] if is_far and not change_at(holder.module, holder.node) else None

        return self._forward.uses(start, table=bounded)

    def _changed(self, container: Container, key: object) -> Iterator[tuple[Module, ast.Call | ast.Subscript | None]]:
        if not isinstance(container.node, _DISPLAYS):
            yield from super()._changed(container, key)
            return
        uses = self._uses(Holder(container.module, container.node))
        for module, reader in uses.readers:
            if (change := change_at(module, reader)) and can_change(shape_of(container), change, key):
                yield module, change
        if uses.escapes:
            yield container.module, None


class Origins(Values):
    """Where a route depends on what an object is, as with a callee or an attribute's owner, `objects` is asked.

    Containers and definitions name their node already, and travel as they do in `Values`.
    """

    def __init__(self, objects: Values, forward: Forward, enters_calls: bool = True) -> None:
        super().__init__(objects.names, objects)
        self._enters_calls = enters_calls
        self._holders = cache(self._made_holders)
        self._as_origins = cache(_as_origins)
        self.containers = _Containers(self, forward)

    def all(self, module: Module, node: ast.expr) -> frozenset[Origin | Unknown]:
        return self._as_origins(self.of(module, node))

    def elements(self, origin: Origin) -> frozenset[Origin | Unknown] | None:
        module, node = origin.module, origin.node
        made = self.of(module, node) if isinstance(node, ast.expr) and not isinstance(node, ast.Starred) else ()
        own = [each for each in made if type(each) is Container and each.node is node and not origin.items]
        return frozenset(_origin(each) for one in own for each in self.containers.item(one, None)) if own else None

    def constant(self, module: Module, node: ast.Constant) -> Value:
        return Origin(module, node)

    def narrowed(self, found: Iterable[Value], module: Module, annotation: ast.expr | None) -> frozenset[Value]:
        """An annotation does not say what made a value."""
        return frozenset(found)

    def assigned(self, module: Module, target: ast.AST) -> Iterable[Value]:
        found, statement = super().assigned(module, target), module.parent(target)
        if isinstance(statement, ast.AugAssign):
            return [each for each in found if type(each) is Container] or [Origin(module, statement)]
        return found

    def item_of(self, origin: Origin, key: object) -> Iterable[Value]:
        if _is_none(origin):
            return []
        if holders := self._holders(origin):
            return union([self.containers.item(holder, key) for holder in holders])
        return [Origin(origin.module, origin.node, (*origin.items, key)) if len(origin.items) < _MAX_ITEMS else UNKNOWN]

    def _made_holders(self, origin: Origin) -> list[Value]:
        """The object that a call makes, if its items are followed."""
        is_made = isinstance(origin.node, ast.Call) and not origin.items
        made = self.objects.of(origin.module, origin.node) if is_made and isinstance(origin.node, ast.Call) else ()
        return list(made) if any(map(self._has_items, made)) else []

    def _has_items(self, value: Value) -> bool:
        if type(value) is not Instance:
            return False
        return (
            isinstance(value.of, Class) or value.of.path in library.HOLDS_MODULES or self.objects.records.is_row(value)
        )

    def _expression(self, module: Module, node: ast.expr) -> Iterable[Value]:
        if type(node) is ast.Attribute:
            return union([self._read(module, node, owner) for owner in self.objects.of(module, node.value)])
        if type(node) is ast.Call:
            return union([self._result(module, node, callee) for callee in self.objects.of(module, node.func)])
        found = super()._expression(module, node)
        return made_at(module, node, found, External if isinstance(node, _CHOICES) else Unknown)

    def _subscript(self, module: Module, node: ast.Subscript, owner: Value) -> Iterable[Value]:
        if _is_none(owner):
            return []
        is_opaque = owner is UNKNOWN or (type(owner) is Origin and not self._holders(owner))
        return [Origin(module, node)] if is_opaque else super()._subscript(module, node, owner)

    def _binding(self, module: Module, binding: Binding) -> Iterable[Value]:
        return made_at(module, binding.node, super()._binding(module, binding), External)

    def _read(self, module: Module, node: ast.Attribute, owner: Value) -> Iterable[Value]:
        is_own = type(owner) in (Class, Super, OwnModule) or (type(owner) is Instance and type(owner.of) is Class)
        if not is_own and not is_record(owner):
            return [] if owner == NONE else [Origin(module, node)]
        return made_at(module, node, self.attribute(owner, node.attr), Member, Instance)

    def _result(self, module: Module, call: ast.Call, callee: Value) -> Iterable[Value]:
        if self.objects.indirect.runs(callee):
            return self._returned(module, call, [callee])
        if type(callee) is Partial:
            return self._returned(module, call, self.objects.of(callee.module, callee.node.args[0]))
        if type(callee) is Member and (inner := wrapped_methods(self.objects, module, call, callee)):
            return self._returned(module, call, inner)
        if type(callee) is ContainerMethod or (type(callee) is External and library.passes_on(callee.path)):
            found = frozenset(self._call(module, call, callee))
            is_followed = not {Origin, Container}.isdisjoint(map(type, found))
            return made_at(module, call, found, Instance, *[] if is_followed else [Unknown])
        return [] if callee == NONE else [Origin(module, call)]

    def _returned(self, module: Module, call: ast.Call, callees: Iterable[Value]) -> Iterable[Value]:
        parts: list[Iterable[Value]] = []
        for callee in callees:
            functions = self.objects.indirect.runs(callee) if self._enters_calls else []
            parts += [self.functions.returned(function) for function in functions] or [[Origin(module, call)]]
        return union(parts)


def made_at(module: Module, node: ast.AST, found: Iterable[Value], *kinds: type) -> frozenset[Value]:
    """The values, with the node as the origin of those of these kinds."""
    values = frozenset(found)
    if set(kinds).isdisjoint(map(type, values)):
        return values
    return frozenset([Origin(module, node), *(value for value in values if type(value) not in kinds)])


def _is_none(value: Value) -> bool:
    return type(value) is Origin and type(value.node) is ast.Constant and value.node.value is None


def _as_origins(values: frozenset[Value]) -> frozenset[Origin | Unknown]:
    """A `None` only holds the place of a value, and is left out beside others."""
    found = frozenset(map(_origin, values))
    return frozenset(each for each in found if not _is_none(each)) or found


def _origin(value: Value) -> Origin | Unknown:
    if type(value) is Container:
        if value.form in ("values", "items", "pair"):
            view = ("values()",) if value.form == "values" else ("items()",)
            return Origin(value.module, value.node, (*view, *[None] * (value.form == "pair")))
        return Origin(value.module, value.node, (None,) if value.form in _ROWS else ())
    if type(value) is Function or type(value) is Class:
        return Origin(value.module, value.node)
    return value if type(value) is Origin else UNKNOWN
