"""What a rule asks of an operand: through the whole project, or at little cost, as far as its function shows it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterable

from rl_migrate.codemods.analysis.kinds import Instance, Member, Origin, Value
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import UNKNOWN, External, Unknown
from rl_migrate.codemods.rules._shared.numeric.arrays import Arrays
from rl_migrate.codemods.rules._shared.numeric.operations import Array, as_written, merged
from rl_migrate.codemods.rules._shared.numeric.writing import defines
from rl_migrate.codemods.rules.base import Context

Look = Callable[[Context, ast.expr], frozenset[Array]]
_MAX_FILES = 25
_TENSOR = External("torch.Tensor")


def arrays_of(context: Context) -> Arrays:
    return context.names.shared(Arrays, context.versions)


def possible(context: Context, node: ast.expr) -> frozenset[Array]:
    return arrays_of(context).possible(context.module, node)


def nearby(context: Context, node: ast.expr) -> frozenset[Array]:
    """As `possible`, but what comes from outside the function is unknown."""
    return context.names.shared(_NearbyArrays, context.versions).possible(context.module, node)


def affordable(context: Context, node: ast.expr) -> frozenset[Array]:
    """For a site that can only be unchecked: as `possible` in a small project, and as `nearby` in a large one."""
    return (possible if is_followed(context, False) else nearby)(context, node)


def held_in(context: Context, node: ast.expr) -> list[Array]:
    """The items of a container, at any depth."""
    graph, arrays = context.graph, arrays_of(context)
    wholes = graph.origins(context.module, node)
    items = (each for each in graph.contents(context.module, node) if each not in wholes)
    return [held for each in items if graph.elements(each) is None for held in arrays.of_origins([each])]


def known(context: Context, node: ast.expr) -> Array:
    return merged(possible(context, node))


def as_receiver(context: Context, node: ast.expr) -> Array:
    """As `known`, where the use rules out a plain number: the 0 that a sum of tensors starts from."""
    return merged(array for array in possible(context, node) if array.library != "python" or array.rank)


def is_followed(context: Context, is_likely: bool) -> bool:
    """Following every operand of a large project is costly, so that is done only where the old form is likely."""
    return is_likely or len(context.names.project.files) <= _MAX_FILES


def is_from(context: Context, library: str, receiver: ast.expr) -> bool | None:
    """Whether a method's receiver is a tensor or an array of the library. None if it may be any object."""
    if found := as_receiver(context, receiver).library:
        return found == library
    return None if any(_may_be_from(library, value) for value in context.values.of(context.module, receiver)) else False


def _may_be_from(library: str, value: Value) -> bool:
    """It is out of sight, or comes from a library's function that the analysis has no model of."""
    if isinstance(value, Instance) and isinstance(value.of, External):
        name = value.of.path.rpartition(".")[2]
        return name.islower() or (library == "torch" and name in ("Tensor", "Variable", "Parameter"))
    return value is UNKNOWN or isinstance(value, Member)


class _NearbyArrays(Arrays):
    """Follows only plain assignments and loops, and asks the graph nothing."""

    def _callees(self, module: Module, call: ast.Call) -> Collection[Value]:
        path = self.graph.names.path(module, call.func)
        return [External(path) if path else UNKNOWN]

    def _is_open(self, module: Module, method: ast.Attribute) -> bool:
        return not defines(self.graph.names, method.attr)

    def _possible(self, module: Module, node: ast.expr) -> Iterable[Array]:
        return (
            self.of_origins(self._origins(module, node)) if type(node) is ast.Name else self._made(Origin(module, node))
        )

    def _origins(self, module: Module, node: ast.expr) -> Collection[Origin | Unknown]:
        if not isinstance(node, ast.Name):
            return [Origin(module, node)]
        return [
            _bound(module, binding.node) if binding else UNKNOWN for binding in self.graph.names.bindings(module, node)
        ]

    def _evaluated(self, module: Module, node: ast.AST) -> list[Array]:
        if isinstance(node, ast.Name):
            return list(self.possible(module, node))
        if isinstance(node, ast.arg):  # Not `int` or `float`, which are also written for numpy's scalars.
            is_tensor = node.annotation and self.graph.names.origins(module, node.annotation) == {_TENSOR}
            return [Array("torch" if is_tensor else None)]
        return [written] if (written := as_written(node)).rank else super()._evaluated(module, node)


def _bound(module: Module, target: ast.AST) -> Origin | Unknown:
    match module.parent(target):
        case ast.arguments():
            return Origin(module, target)
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return Origin(module, value)
        case ast.AugAssign() as update:
            return Origin(module, update)
        case ast.For(iter=rows) | ast.comprehension(iter=rows):
            return Origin(module, rows, (None,))
    return UNKNOWN
