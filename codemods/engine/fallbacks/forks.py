"""The choices that lead to a piece of code."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rl_migrate.codemods.analysis.handlers import MESSAGE_CALLS, called_by, gives_up
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Names


class Fork(NamedTuple):
    test: ast.expr | ast.Try
    """A `try` stands for "its body works", and an `implement_for` for "this definition is picked"."""
    outcome: bool
    """What leads to the code."""
    other: Sequence[ast.AST]
    """What runs otherwise."""


def forks_to(names: Names, module: Module, node: ast.AST) -> Sequence[Fork]:
    """Innermost first. A check that refuses a release is no support for it, and is left out."""
    return names.shared(_Forks, module).to(node)


class _Forks:
    """Nodes share the forks of their parents, and statements those of the ones before them."""

    def __init__(self, _: Names, module: Module) -> None:
        self._module = module
        self._known: dict[ast.AST, tuple[Fork, ...]] = {module.tree: ()}
        self._exits: dict[ast.AST, tuple[Fork, ...]] = {}

    def to(self, node: ast.AST) -> tuple[Fork, ...]:
        module, path = self._module, []
        while node not in self._known:
            path.append(node)
            node = module.parent(node)
        found = self._known[node]
        for inner in reversed(path):
            own = _supported([*_around(module.parent(inner), inner), *_decorators(module, inner)])
            found = self._known[inner] = own + self._exits_before(inner) + found
        return found

    def _exits_before(self, node: ast.AST) -> tuple[Fork, ...]:
        if not isinstance(node, ast.stmt) or self._module.parent(node) is self._module.tree:
            return ()
        if node not in self._exits:
            found: tuple[Fork, ...] = ()
            for statement in self._module.block(node):
                self._exits[statement] = found
                found += _supported(_early_exits(statement))
        return self._exits[node]


def _supported(forks: Iterable[Fork]) -> tuple[Fork, ...]:
    return tuple(each for each in forks if not _refuses(each.other))


def _around(parent: ast.AST, node: ast.AST) -> Iterator[Fork]:
    if isinstance(parent, ast.If) and node is not parent.test:
        yield Fork(parent.test, True, parent.orelse) if node in parent.body else Fork(parent.test, False, parent.body)
    elif isinstance(parent, ast.IfExp) and node is not parent.test:
        yield Fork(parent.test, node is parent.body, [parent.orelse if node is parent.body else parent.body])
    elif isinstance(parent, ast.BoolOp) and isinstance(node, ast.expr):
        earlier = parent.values[: parent.values.index(node)]
        yield from (Fork(each, isinstance(parent.op, ast.And), []) for each in earlier)
    elif isinstance(parent, ast.Try) and node in parent.handlers:
        yield Fork(parent, False, [*parent.body, *parent.orelse])
    elif isinstance(parent, ast.Try) and node not in parent.finalbody:
        yield Fork(parent, True, parent.handlers)


def _decorators(module: Module, node: ast.AST) -> Iterator[Fork]:
    for call in (each for each in getattr(node, "decorator_list", ()) if isinstance(each, ast.Call) and each.args):
        name = module.imported_name(call.func)
        if name == "implement_for":
            binding = module.index.binding_of[node]
            others = [each.node for each in binding.scope.bindings[binding.name] if each is not binding]
            yield from [Fork(call, True, others)] if others else ()
        elif name in ("skipif", "skipIf", "skipUnless"):
            yield Fork(call.args[0], name == "skipUnless", [])


def _early_exits(statement: ast.stmt) -> Iterator[Fork]:
    while isinstance(statement, ast.If) and _leaves(statement.body):
        yield Fork(statement.test, False, statement.body)
        if len(statement.orelse) != 1:
            break
        statement = statement.orelse[0]
    if isinstance(statement, ast.If) and not _leaves(statement.body) and _leaves(statement.orelse):
        yield Fork(statement.test, True, statement.orelse)
    elif isinstance(statement, ast.Try) and _leaves(statement.body):
        yield Fork(statement, False, statement.body)


def _leaves(block: Sequence[ast.stmt]) -> bool:
    return bool(block) and isinstance(block[-1], ast.Return | ast.Continue | ast.Break)


def _refuses(block: Sequence[ast.AST]) -> bool:
    deeds = [each for each in block if not (isinstance(each, ast.Return) and each.value is None)]
    return gives_up(block) or (bool(deeds) and all(called_by(each) in MESSAGE_CALLS for each in deeds))
