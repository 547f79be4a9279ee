"""The choices that lead to a piece of code."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rl_migrate.codemods.analysis.handlers import MESSAGE_CALLS, called_by, gives_up
from rl_migrate.codemods.analysis.module import Module


class Fork(NamedTuple):
    test: ast.expr | ast.Try
    """A `try` stands for "its body works", and an `implement_for` for "this definition is picked"."""
    outcome: bool
    """What leads to the code."""
    other: Sequence[ast.AST]
    """What runs otherwise."""


def forks_to(module: Module, node: ast.AST) -> Iterator[Fork]:
    """Innermost first. A check that refuses a release is no support for it, and is left out."""
    while node is not module.tree:
        found = [*_around(module.parent(node), node), *_decorators(module, node), *_early_exits(module, node)]
        yield from (each for each in found if not _refuses(each.other))
        node = module.parent(node)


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


def _early_exits(module: Module, node: ast.AST) -> Iterator[Fork]:
    if not isinstance(node, ast.stmt) or module.parent(node) is module.tree:
        return
    block = module.block(node)
    for earlier in block[: block.index(node)]:
        while isinstance(earlier, ast.If) and _leaves(earlier.body):
            yield Fork(earlier.test, False, earlier.body)
            if len(earlier.orelse) != 1:
                break
            earlier = earlier.orelse[0]
        if isinstance(earlier, ast.If) and not _leaves(earlier.body) and _leaves(earlier.orelse):
            yield Fork(earlier.test, True, earlier.orelse)
        elif isinstance(earlier, ast.Try) and _leaves(earlier.body):
            yield Fork(earlier, False, earlier.body)


def _leaves(block: Sequence[ast.stmt]) -> bool:
    return bool(block) and isinstance(block[-1], ast.Return | ast.Continue | ast.Break)


def _refuses(block: Sequence[ast.AST]) -> bool:
    deeds = [each for each in block if not (isinstance(each, ast.Return) and each.value is None)]
    return gives_up(block) or (bool(deeds) and all(called_by(each) in MESSAGE_CALLS for each in deeds))
