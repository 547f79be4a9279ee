"""The places that may name one object. This still tells something where the object's class is unknown."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cache

from rl_migrate.codemods.analysis.forward.walk import Forward
from rl_migrate.codemods.analysis.kinds import Class, Instance, Origin, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, Unknown
from rl_migrate.codemods.analysis.origins import Origins, made_at
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.analysis.solver import union
from rl_migrate.codemods.analysis.values import Values

Place = tuple[Module, ast.Attribute]


class Aliases(Origins):
    """Origins that also name unknown values: a parameter's, a field's, and those in an unknown container."""

    def __init__(self, objects: Values, forward: Forward) -> None:
        super().__init__(objects, forward)
        self._origin_keys = cache(_origin_keys)
        self._by_name: dict[str, dict[Hashable, list[Place]]] = {}

    def uses(self, module: Module, receiver: ast.expr, name: str) -> list[Place]:
        """The project's uses of an attribute on that object, or on another element of its container."""
        if name not in self._by_name:
            self._by_name[name] = defaultdict(list)
            for where, node in self.project.mentions(name):
                if isinstance(node, ast.Attribute):
                    for key in self._keys(where, node.value, as_use=True):
                        self._by_name[name][key].append((where, node))
        found = self._by_name[name]
        keys = self._keys(module, receiver, as_use=False) if found else ()
        return [each for key in keys for each in found.get(key, ())]

    def _keys(self, module: Module, node: ast.expr, *, as_use: bool) -> list[Hashable]:
        return [module.shared(_spelling, node), *self._origin_keys(self.all(module, node), as_use)]

    def _binding(self, module: Module, binding: Binding) -> Iterable[Value]:
        found = super()._binding(module, binding)
        return made_at(module, binding.node, found, Unknown) if isinstance(binding.node, ast.arg) else found

    def attribute(self, owner: Value, name: str) -> Iterable[Value]:
        found = super().attribute(owner, name)
        if type(owner) is not Instance or type(owner.of) is not Class:
            return found
        *_, top = (each for each in self.objects.classes.lineage(owner.of) if type(each) is Class)
        return [Origin(top.module, top.node, (name,)) if each is UNKNOWN else each for each in found]

    def item_of(self, origin: Origin, key: object) -> Iterable[Value]:
        if key == 1 and origin.items[-2:] == ("items()", None):
            return [origin._replace(items=(*origin.items[:-2], None))]
        return super().item_of(origin, key)

    def _expression(self, module: Module, node: ast.expr) -> Iterable[Value]:
        found, view = super()._expression(module, node), node.func if type(node) is ast.Call else None
        if not isinstance(view, ast.Attribute) or view.attr not in ("values", "items"):
            return found
        owners = (each for each in self.of(module, view.value) if type(each) is Origin)
        views = (each if view.attr == "values" else each._replace(items=(*each.items, "items()")) for each in owners)
        return union([found, views])

    def _subscript(self, module: Module, node: ast.Subscript, owner: Value) -> Iterable[Value]:
        found = list(super()._subscript(module, node, owner))
        if type(owner) is Origin and found == [Origin(module, node)] and not isinstance(node.slice, ast.Slice):
            return self.item_of(owner, node.slice.value if isinstance(node.slice, ast.Constant) else None)
        return found


def _origin_keys(origins: frozenset[Origin | Unknown], as_use: bool) -> list[Hashable]:
    """An element at any position is like all others. Two fixed positions may pick from a pair."""
    made = [origin for origin in origins if type(origin) is Origin and not isinstance(origin.node, ast.Constant)]
    elements = (origin for origin in made if origin.items)
    return [*made, *((each.node, each.items[:-1], (each.items[-1] is None) == as_use) for each in elements)]


def uses_on_same(module: Module, receiver: ast.expr, name: str) -> list[ast.Attribute]:
    """The module's uses of an attribute on the same variable or expression."""
    return module.shared(_by_receiver, name).get(module.shared(_spelling, receiver), [])


def _by_receiver(module: Module, name: str) -> dict[Hashable, list[ast.Attribute]]:
    found = defaultdict(list)
    for node in module.attributes.get(name, ()):
        found[_spelling(module, node.value)].append(node)
    return found


def _spelling(module: Module, node: ast.expr) -> Hashable:
    if isinstance(node, ast.Name):
        scopes = module.index.scope_at[node].visible(node.id)
        return next((scope for scope in scopes if node.id in scope.bindings), module), node.id
    return next((each for each in module.ancestors(node) if isinstance(each, ast.ClassDef)), module), ast.dump(node)
