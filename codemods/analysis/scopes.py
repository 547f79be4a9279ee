"""One walk over a module: its scopes, what they bind, and where each node stands."""

from __future__ import annotations

import ast
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
VARIABLES = (ast.Name, ast.arg)
FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_LEAF_FIELDS = {
    *("ctx", "op", "ops", "type_ignores", "type_comment", "arg", "asname", "module", "level", "simple", "is_async"),
    *("conversion", "rest", "kwd_attrs", "str", "is_lazy"),
}
_NAMING_FIELD = {
    "ClassDef": "name",
    "FunctionDef": "name",
    "AsyncFunctionDef": "name",
    "ExceptHandler": "name",
    "MatchAs": "name",
    "MatchStar": "name",
    "MatchMapping": "rest",
    "TypeVar": "name",
    "ParamSpec": "name",
    "TypeVarTuple": "name",
}
_BINDERS = {
    *(getattr(ast, name, None) for name in _NAMING_FIELD),
    *(*FUNCTIONS, *COMPREHENSIONS, ast.comprehension, ast.arg, ast.alias, ast.Global, ast.Nonlocal),
}


@cache
def _child_fields(kind: type[ast.AST]) -> tuple[str, ...]:
    """The fields that hold nodes, last first."""
    if kind in (ast.alias, ast.Global, ast.Nonlocal, ast.MatchSingleton):
        return ()
    leaves = {*_LEAF_FIELDS, _NAMING_FIELD.get(kind.__name__)}
    return tuple(name for name in reversed(kind._fields) if name not in leaves)


@dataclass(eq=False)
class Scope:
    kind: Literal["module", "class", "function", "comprehension"]
    node: ast.AST
    parent: Scope | None
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    """A star import is under `*`."""
    declared: dict[str, ast.Global | ast.Nonlocal] = field(default_factory=dict)

    def visible(self, name: str) -> list[Scope]:
        """The scopes in which a name used here is looked up, innermost first."""
        found, scope, is_global = [], self, False
        while scope.parent is not None:
            is_global = is_global or (name in scope.declared and isinstance(scope.declared[name], ast.Global))
            if not is_global and (scope is self or scope.kind != "class"):
                found.append(scope)
            scope = scope.parent
        return [*found, scope]


@dataclass(eq=False, slots=True)
class Binding:
    name: str
    node: ast.AST
    """An `alias`, `arg`, stored `Name`, definition, handler or pattern."""
    scope: Scope


class Index:
    def __init__(self, tree: ast.Module) -> None:
        self.top = Scope("module", tree, None)
        self.parents: dict[ast.AST, ast.AST] = {}
        self.scope_at: dict[ast.AST, Scope] = {tree: self.top}
        """The scope in which a node is evaluated."""
        self.scope_of: dict[ast.AST, Scope] = {tree: self.top}
        """The scope that a definition or comprehension opens."""
        self.binding_of: dict[ast.AST, Binding] = {}
        self.reads: dict[str, list[ast.Name]] = defaultdict(list)
        self.attributes: dict[str, list[ast.Attribute]] = defaultdict(list)
        self.nodes: dict[type[ast.AST], list[Any]] = defaultdict(list)
        for statement in tree.body:
            self.add(statement, tree, self.top)
        self._move_declared()
        self.has_star_import = "*" in self.top.bindings

    def add(self, root: ast.AST, parent: ast.AST, scope: Scope) -> None:
        """Index a tree, in source order. There is no recursion, since real code has very long chains.

        This runs for every node of a project, so it is written for speed. A scope on the stack takes over from there.
        """
        parents, scope_at, nodes = self.parents, self.scope_at, self.nodes
        reads, attributes = self.reads, self.attributes
        parents[root] = parent
        stack: list[Any] = [root]
        push, pop = stack.append, stack.pop
        while stack:
            node = pop()
            kind: Any = type(node)
            if kind is Scope:
                scope = node
                continue
            scope_at[node] = scope
            nodes[kind].append(node)
            if kind is ast.Name:
                if type(node.ctx) is ast.Store:
                    self._store(node, parents[node], scope)
                else:
                    reads[node.id].append(node)
            elif kind is ast.Attribute:
                attributes[node.attr].append(node)
                parents[node.value] = node
                push(node.value)
            elif kind is ast.Call:
                for child in (*node.keywords[::-1], *node.args[::-1], node.func):
                    parents[child] = node
                    push(child)
            elif kind is not ast.Constant:
                other = self._enter(node, parents[node], scope) if kind in _BINDERS else None
                if other:
                    push(scope)
                for name in _child_fields(kind):
                    value = getattr(node, name)
                    if type(value) is list:
                        for child in value[::-1]:
                            if child is not None:
                                parents[child] = node
                                push(child)
                    elif value is not None:
                        parents[value] = node
                        push(value)
                    if other:
                        push(self._scope_for(node, name, scope, other))

    def _store(self, node: ast.Name, parent: ast.AST, scope: Scope) -> None:
        if type(parent) is ast.AugAssign:
            self.reads[node.id].append(node)
        while type(parent) is ast.NamedExpr and scope.kind == "comprehension" and scope.parent:
            scope = scope.parent
        self._bind(node.id, node, scope)

    def _enter(self, node: ast.AST, parent: ast.AST, scope: Scope) -> Scope | None:
        """Record what the node binds. Gives the other scope in which some of its fields are evaluated, if any."""
        if type(node) is ast.arg:
            self._bind(node.arg, node, self.scope_of[self.parents[parent]])
            return None
        kind = type(node).__name__
        if kind in _NAMING_FIELD and (name := getattr(node, _NAMING_FIELD[kind])):
            self._bind(name, node, self.scope_of.get(parent, scope) if kind.startswith(("TypeVar", "Param")) else scope)
        if isinstance(node, (*FUNCTIONS, ast.ClassDef, *COMPREHENSIONS)):
            inner = Scope("function", node, scope)
            if not isinstance(node, FUNCTIONS):
                inner.kind = "class" if isinstance(node, ast.ClassDef) else "comprehension"
            self.scope_of[node] = inner
            return inner
        if kind == "comprehension":
            return scope.parent if getattr(parent, "generators", [None])[0] is node else None
        if isinstance(node, ast.alias):
            self._bind(node.asname or node.name.partition(".")[0], node, scope)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            scope.declared.update(dict.fromkeys(node.names, node))
        return None

    @staticmethod
    def _scope_for(node: ast.AST, field_name: str, scope: Scope, other: Scope) -> Scope:
        if type(node) is ast.comprehension:
            return other if field_name == "iter" else scope
        return other if field_name == "body" or other.kind == "comprehension" else scope

    def _bind(self, name: str, node: ast.AST, scope: Scope) -> None:
        binding = self.binding_of[node] = Binding(name, node, scope)
        scope.bindings.setdefault(name, []).append(binding)

    def _move_declared(self) -> None:
        for scope in self.scope_of.values():
            for name in scope.declared if scope.parent else ():
                moved = scope.bindings.pop(name, [])
                owner = next((each for each in scope.visible(name) if name in each.bindings), self.top)
                for binding in moved:
                    binding.scope = owner
                    owner.bindings.setdefault(name, []).append(binding)
