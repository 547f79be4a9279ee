"""The expressions that made a value, and those that read it. The shared analysis keeps neither."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import call_of, has_stars, literal
from rl_migrate.codemods.analysis.functions import default_of, given_for
from rl_migrate.codemods.analysis.kinds import Class, Function, Instance, Value
from rl_migrate.codemods.analysis.models.hooks import returns
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Defined
from rl_migrate.codemods.analysis.scopes import FUNCTIONS
from rl_migrate.codemods.analysis.solver import Solver
from rl_migrate.codemods.analysis.values import Values

EACH = -1


class Source(NamedTuple):
    module: Module
    node: ast.expr | ast.AugAssign
    item: int | None = None
    """The value is unpacked from that position of the expression, or with `EACH`, from any."""


Found = frozenset[Source | None]
"""None stands for a source that is out of sight."""
_OUT_OF_SIGHT: Found = frozenset({None})


class Sources:
    def __init__(self, values: Values) -> None:
        self.values = values
        self.names = values.names
        self._solver: Solver[Source | None] = Solver(None)
        self._stores_on = cache(values.classes.stores)

    def of(self, module: Module, node: ast.expr) -> Found:
        """Follows variables, attributes, parameters, tuples, and calls of the project's functions and networks."""
        return self._solver.ask(node, self._of, module, node)

    def calls(self, module: Module, node: ast.expr) -> list[tuple[Module, ast.Call]]:
        """The sources that are calls."""
        found = (each for each in self.of(module, node) if each and each.item is None)
        return [(each.module, each.node) for each in found if isinstance(each.node, ast.Call)]

    def functions(self, module: Module, call: ast.Call) -> list[Function | None]:
        """What a call runs: a function of the project, its object's `forward` or `__call__`, or else None."""
        callees: list[Value] = []
        for value in self.values.of(module, call.func):
            if isinstance(value, Instance) and isinstance(value.of, Class):
                callees += self.values.attribute(value, "forward" if self.is_own_network(value) else "__call__")
            else:
                callees.append(value)
        return [each if isinstance(each, Function) else None for each in callees]

    def is_own_network(self, value: Value) -> bool:
        if not isinstance(value, Instance) or not isinstance(value.of, Class):
            return False
        return any(base.startswith("torch.nn.") for base in self.values.classes.library_bases(value.of))

    def readers(self, module: Module, node: ast.expr) -> list[tuple[Module, ast.expr]]:
        """The expression, and those that get its value through variables and returns."""
        found = [(module, node)]
        for where, each in found:
            found += [one for one in self._next_readers(where, each) if one not in found]
        return found

    def may_change(self, module: Module, display: ast.expr) -> bool:
        """A list or dict is kept in an object, or it or an item is stored into or has a method called."""
        for where, reader in self.readers(module, display):
            parent = where.parent(reader)
            if isinstance(parent, ast.Assign) and not all(isinstance(each, ast.Name) for each in parent.targets):
                return True
            while isinstance(parent, ast.Subscript) and parent.value is reader:
                reader, parent = parent, where.parent(parent)
            if isinstance(getattr(reader, "ctx", None), ast.Store | ast.Del) or called_method(where, reader):
                return True
        return False

    def _next_readers(self, module: Module, node: ast.expr) -> Iterator[tuple[Module, ast.expr]]:
        parent = module.parent(node)
        if isinstance(parent, ast.IfExp) and node is not parent.test:
            yield module, parent
        elif isinstance(parent, (ast.Assign, ast.AnnAssign)):
            for target in parent.targets if isinstance(parent, ast.Assign) else [parent.target]:
                if isinstance(target, ast.Name):
                    yield from ((module, use) for use in self.names.uses(module, module.index.binding_of[target]))
        elif isinstance(parent, ast.Return) and isinstance(owner := module.index.scope_at[parent].node, FUNCTIONS):
            uses = self.values.functions.uses(Function(module, owner))
            yield from ((use.module, use.call) for use in uses if use.call in use.module.index.parents and use.call)

    def _of(self, module: Module, node: ast.expr) -> Iterator[Source | None]:
        if isinstance(node, (ast.Name, ast.Attribute)):
            origins = self.names.origins(module, node)
            if isinstance(node, ast.Name) or any(isinstance(each, Defined) for each in origins):
                for each in origins:
                    yield from self._stored(each.module, each.binding.node) if isinstance(each, Defined) else [None]
            elif stores := self._stores(module, node):
                yield from (source for where, target in stores for source in self._stored(where, target))
            else:
                yield Source(module, node)
        elif isinstance(node, ast.IfExp):
            yield from self.of(module, node.body) | self.of(module, node.orelse)
        elif isinstance(node, ast.Call) and any(functions := self.functions(module, node)):
            for function in functions:
                results = returned_by(function) if function else []
                yield from (each for one in results if function for each in self.of(function.module, one))
                yield from [] if results else [None]
                for other in self._overrides(function) if function and not results else ():
                    yield from (each for one in returned_by(other) for each in self.of(other.module, one))
        else:
            yield Source(module, node)

    def _overrides(self, stub: Function) -> Iterator[Function]:
        """A method that returns nothing, and whose result is used, stands for those of the subclasses."""
        owner = stub.module.parent(stub.node)
        if isinstance(owner, ast.ClassDef) and isinstance(stub.node, ast.FunctionDef):
            for cls in self.values.classes.subclasses(Class(stub.module, owner)):
                bindings = cls.module.index.scope_of[cls.node].bindings.get(stub.node.name, ())
                yield from (Function(cls.module, each.node) for each in bindings if isinstance(each.node, FUNCTIONS))

    def _stores(self, module: Module, node: ast.Attribute) -> list[tuple[Module, ast.Attribute]]:
        owners = (each.of for each in self.values.of(module, node.value) if isinstance(each, Instance))
        return [store for owner in owners if isinstance(owner, Class) for store in self._stores_on(owner, node.attr)]

    def _stored(self, module: Module, target: ast.AST) -> Iterable[Source | None]:
        parent = module.parent(target)
        if isinstance(target, ast.arg):
            return self._given(module, target)
        if isinstance(parent, (ast.Assign, ast.AnnAssign, ast.NamedExpr)) and parent.value:
            return self.of(module, parent.value)
        if isinstance(parent, ast.AugAssign):
            return [Source(module, parent)]
        if isinstance(parent, (ast.For, ast.comprehension)) and target is parent.target:
            return [Source(module, parent.iter, EACH)]
        if isinstance(parent, (ast.Tuple, ast.List)) and not any(isinstance(one, ast.Starred) for one in parent.elts):
            position = [each is target for each in parent.elts].index(True)
            return [each for whole in self._stored(module, parent) for each in self._item(whole, position)]
        return [None]

    def _item(self, whole: Source | None, position: int) -> Iterable[Source | None]:
        if whole is None or whole.item is not None:
            return [None]
        if not isinstance(whole.node, ast.Tuple):
            return [Source(whole.module, whole.node, position)]
        items = whole.node.elts
        is_plain = position < len(items) and not any(isinstance(each, ast.Starred) for each in items)
        return self.of(whole.module, items[position]) if is_plain else [None]

    def _given(self, module: Module, parameter: ast.arg) -> Iterator[Source | None]:
        function = module.parent(module.parent(parameter))
        assert isinstance(function, FUNCTIONS)
        if getattr(function, "name", "") in ("forward", "__call__"):  # Calls reach these without naming them.
            yield None
        uses, passed = self.values.functions.uses(Function(module, function)), []
        for use in uses:
            given = given_for(use.call, function, parameter, use.bound) if use.call else None
            if given is not None:
                passed.append((use.module, given))
            elif use.call and not has_stars(use.call) and (default := default_of(function, parameter)):
                passed.append((module, default))
        if not uses or len(passed) < len(uses):
            yield None
        for where, given in passed:
            yield from self.of(where, given)


class CompleteSources(Sources):
    """All the sources, or None alone. It stops at the first that is out of sight, which spares most of the search."""

    def of(self, module: Module, node: ast.expr) -> Found:
        found = self._solver.ask(node, self._up_to_a_gap, module, node)
        return _OUT_OF_SIGHT if None in found else found

    def _up_to_a_gap(self, module: Module, node: ast.expr) -> Iterable[Source | None]:
        found = []
        for each in self._of(module, node):
            if each is None:
                return _OUT_OF_SIGHT
            found.append(each)
        return found


def returned_by(function: Function) -> list[ast.expr]:
    if isinstance(function.node, ast.Lambda):
        return [function.node.body]
    return [each for each in returns(function) if literal(each) is not None]


def called_method(module: Module, node: ast.AST) -> ast.Call | None:
    """The call `node.method(...)`."""
    parent = module.parent(node)
    return call_of(module, parent) if isinstance(parent, ast.Attribute) else None
