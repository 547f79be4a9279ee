"""What `isinstance` tests on the way to a read say about a variable."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rl_migrate.codemods.analysis.kinds import Class, Instance, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External
from rl_migrate.codemods.analysis.scopes import Binding

if TYPE_CHECKING:
    from rl_migrate.codemods.analysis.values import Values


def guarded(values: Values, module: Module, read: ast.Name, binding: Binding) -> Iterable[Value]:
    """The values of a binding that pass every test between it and the read."""
    found: Iterable[Value] = values.of_binding(module, binding)
    scope = module.index.scope_at[module.statement(read)]
    start, end, around = module.span(binding.node), module.span(read), {read, *module.ancestors(read)}
    for call in module.type_tests.get(read.id, {}).get(scope, ()):
        if start < module.span(call) < end and (passes := _outcome(module, call, read, around)) is not None:
            found = list(_filtered(values, found, _tested(values, module, call.args[1]), passes))
    return found


def _outcome(module: Module, call: ast.Call, read: ast.Name, around: set[ast.AST]) -> bool | None:
    """How the test must have come out for the binding to reach the read; None if either way."""
    test: ast.AST = call
    holds = True
    if isinstance(module.parent(test), ast.UnaryOp):
        test, holds = module.parent(test), False
    owner = module.parent(test)
    if not isinstance(owner, (ast.If, ast.IfExp, ast.Assert)) or owner.test is not test:
        return None
    if isinstance(owner, ast.IfExp):
        return holds if owner.body in around else not holds if owner.orelse in around else None
    if isinstance(owner, ast.If) and owner in around:
        return holds if around.intersection(owner.body) else not holds
    if around.isdisjoint(module.block(owner)):
        return None
    if isinstance(owner, ast.Assert):
        return holds
    if any(_ends_binding(each, read.id) for each in owner.body):
        return not holds
    return holds if any(_ends_binding(each, read.id) for each in owner.orelse) else None


def _ends_binding(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.Assign):
        return any(isinstance(each, ast.Name) and each.id == name for each in statement.targets)
    return isinstance(statement, (ast.Return, ast.Raise, ast.Continue, ast.Break))


def _tested(values: Values, module: Module, node: ast.expr) -> list[Value]:
    nodes = node.elts if isinstance(node, ast.Tuple) else [node]
    return [value for each in nodes for value in values.whole_answer(module, each)]


def _filtered(values: Values, found: Iterable[Value], classes: list[Value], passes: bool) -> Iterator[Value]:
    for value in found if classes else ():
        if value is UNKNOWN and passes:
            known = [
                each
                for each in classes
                if isinstance(each, Class) or (isinstance(each, External) and not each.path.startswith("builtins."))
            ]
            yield from map(Instance, known) if len(known) == len(classes) else [UNKNOWN]
        elif not isinstance(value, Instance):
            yield value
        else:
            lineage = values.classes.lineage(value.of) if isinstance(value.of, Class) else [value.of]
            if any(each in lineage for each in classes if each is not UNKNOWN):
                yield from [value] if passes else []
            elif not passes or any(_may_derive(lineage, each) for each in classes):
                yield value
            else:  # an annotation's class may stand for a subclass of it
                yield from (
                    Instance(each)
                    for each in classes
                    if isinstance(each, Class) and value.of in values.classes.lineage(each)
                )


def _may_derive(lineage: Iterable[Value], cls: Value) -> bool:
    """A library's classes are not read, so any of them may derive from another of the same package."""
    if not isinstance(cls, External):
        return not isinstance(cls, Class)
    package = cls.path.partition(".")[0]
    return any(
        each is UNKNOWN or (isinstance(each, External) and each.path.partition(".")[0] == package) for each in lineage
    )
