"""The calls of a function through which the gradient of a loss flows."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import Unknown
from rl_migrate.codemods.analysis.scopes import FUNCTIONS
from rl_migrate.codemods.rules.base import Context

Loop = ast.For | ast.While

_CUTTING_MEMBERS = {
    *("detach", "data", "item", "numpy", "tolist", "size", "shape"),
    *("sample", "multinomial", "argmax", "argmin", "long", "int", "bool"),
}
_COPYING_CALLS = ("Tensor", "tensor", "Variable", "_like")
_PASSING_BUILTINS = {f"builtins.{name}" for name in ("sum", "min", "max", "abs", "list", "reversed")}


class _Step(NamedTuple):
    """An expression on a path from a loss back to a network."""

    node: ast.AST
    is_carried: bool = False
    """It reaches the loss from an earlier round of the loop."""
    is_guessed: bool = False
    """The path leads through a call that may not pass the gradient on."""


def earliest_passes(
    context: Context, losses: list[ast.expr], networks_of: Callable[[ast.Call], Iterable[Origin]]
) -> dict[ast.AST, dict[Origin, ast.Call]]:
    """For each loss, the first call of each network that it depends on. One walk serves all, as they share paths."""
    dependents = _paths(context, losses, None)
    reached: dict[_Step, dict[Origin, ast.Call]] = defaultdict(dict)
    for start in sorted(dependents, key=lambda each: context.module.span(each.node)):
        for network in networks_of(start.node) if isinstance(start.node, ast.Call) else ():
            pending = [start]
            while pending:
                if network not in reached[step := pending.pop()] and isinstance(start.node, ast.Call):
                    reached[step][network] = start.node
                    pending += dependents[step]
    return {loss: reached[_Step(loss)] for loss in losses}


def passes_in_later_rounds(context: Context, loss: ast.expr, loop: Loop) -> list[tuple[ast.Call, bool]]:
    """The calls that the loss depends on, each with whether its result is from an earlier round."""
    return [(each.node, each.is_carried) for each in _paths(context, [loss], loop) if isinstance(each.node, ast.Call)]


def _paths(context: Context, losses: list[ast.expr], loop: Loop | None) -> dict[_Step, list[_Step]]:
    """All that the gradient flows through, each with the expressions that are computed from it."""
    found = [_Step(each) for each in losses if not _is_cut(context, each)]
    dependents: dict[_Step, list[_Step]] = {each: [] for each in found}
    for step in found:
        for source in _sources(context, step, loop):
            # Lists and loops bring in a whole rollout, so they take no guess.
            if not (loop and source.is_guessed) and not _is_cut(context, source.node):
                found += [] if source in dependents else [source]
                dependents.setdefault(source, []).append(step)
    return dependents


def _sources(context: Context, step: _Step, loop: Loop | None) -> Iterator[_Step]:
    module, node = context.module, step.node
    origins = _origins(context, node, step.is_guessed)
    if not isinstance(node, ast.Subscript) or Origin(module, node) in origins:
        for operand, is_sure in _operands(context, node):
            yield _Step(operand, step.is_carried, step.is_guessed or not is_sure)
    bindings = context.names.bindings(module, node) if isinstance(node, ast.Name) else ()
    statements = [module.statement(each.node) for each in bindings if each]
    made = [
        each
        for each in origins
        if each.module is module and each.node is not node and not _is_without_graph(module, each.node)
        if loop in statements or _function_of(module, each.node) is _function_of(module, node)
    ]
    if loop and is_in_body(module, node, loop):
        # What was bound before the loop is gone after the first round, if the loop binds it too.
        made = [each for each in made if is_in_body(module, each.node, loop)] or made
        if isinstance(getattr(loop, "iter", None), ast.GeneratorExp) and loop in statements:
            made = []  # It is computed afresh in each round.
    later = (each for each in statements if isinstance(each, ast.Assign) and _comes_round(module, each, node, loop))
    carried = {origin for each in later for origin in context.graph.up_to_calls.all(module, each.value)}
    for each in made:
        is_carried = step.is_carried or each in carried or _comes_round(module, each.node, node, loop)
        yield _Step(each.node, is_carried, step.is_guessed)


def _origins(context: Context, node: ast.AST, is_guessed: bool) -> list[Origin]:
    """What a variable or an item is given, or a list is filled with."""
    module, graph = context.module, context.graph.up_to_calls
    found: Iterable[Origin | Unknown] = ()
    if isinstance(node, ast.List | ast.Call) and not is_guessed:
        found = graph.elements(Origin(module, node)) or ()
    elif isinstance(node, ast.Subscript) or (isinstance(node, ast.Name) and not _is_detached_in_place(context, node)):
        found = graph.all(module, node)
    return [each for each in found if isinstance(each, Origin) and isinstance(each.node, ast.expr | ast.AugAssign)]


def _is_detached_in_place(context: Context, read: ast.Name) -> bool:
    module, bindings = context.module, set(context.names.bindings(context.module, read))
    detached = (each.value for each in module.attributes.get("detach_", ()) if isinstance(each.value, ast.Name))
    return any(bindings.intersection(context.names.bindings(module, each)) for each in detached)


def is_in_body(module: Module, node: ast.AST, loop: Loop) -> bool:
    return any(each in loop.body for each in (node, *module.ancestors(node)))


def loops_around(module: Module, node: ast.AST) -> Iterator[Loop]:
    """Those of its own function, from the inside."""
    scope = _function_of(module, node)
    for each in module.ancestors(node):
        if each is scope:
            return
        if isinstance(each, ast.For | ast.While) and is_in_body(module, node, each):
            yield each


def _function_of(module: Module, node: ast.AST) -> ast.AST:
    return next((each for each in module.ancestors(node) if isinstance(each, FUNCTIONS)), module.tree)


def _comes_round(module: Module, value: ast.AST, read: ast.AST, loop: Loop | None) -> bool:
    shared = (each for each in loops_around(module, read) if is_in_body(module, value, each))
    return loop is not None and module.span(value)[1] >= module.span(read)[1] and next(shared, None) is loop


def _is_cut(context: Context, node: ast.AST) -> bool:
    if _holds_no_graph(context, node):
        return True
    if isinstance(node, ast.Call):
        path = context.names.path(context.module, node.func) or ""
        is_torch = path.startswith("torch.")
        return is_torch and (path.endswith(_COPYING_CALLS) or last_name(node.func) in _CUTTING_MEMBERS)
    return isinstance(node, ast.Compare) or (isinstance(node, ast.Attribute) and node.attr in _CUTTING_MEMBERS)


def _holds_no_graph(context: Context, node: ast.AST) -> bool:
    """As an action that a network has sampled."""
    if not isinstance(node, ast.Name | ast.Call):
        return False
    sources = context.graph.origins(context.module, node)
    return all(
        isinstance(each, Origin) and (_ends_a_graph(each.node) or _is_without_graph(each.module, each.node))
        for each in sources
    )


def _ends_a_graph(node: ast.AST) -> bool:
    while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute) and node.attr in _CUTTING_MEMBERS:
            return True
        node = node.func if isinstance(node, ast.Call) else node.value
    return False


def _is_without_graph(module: Module, node: ast.AST) -> bool:
    modes = (
        mode
        for outer in module.ancestors(node)
        for mode in (
            *(each.context_expr for each in getattr(outer, "items", ())),
            *getattr(outer, "decorator_list", ()),
        )
    )
    return any(map(_turns_gradients_off, modes))


def _turns_gradients_off(mode: ast.expr) -> bool:
    name, flag = (mode.func, argument(mode, 0, "mode")) if isinstance(mode, ast.Call) else (mode, None)
    if last_name(name) == "set_grad_enabled":
        return literal(flag) is False
    return last_name(name) in ("no_grad", "inference_mode") and (flag is None or literal(flag) is True)


def _operands(context: Context, node: ast.AST) -> list[tuple[ast.AST, bool]]:
    """Each with whether the gradient is sure to reach it."""
    if isinstance(node, ast.Subscript):
        return [(node.value, True)]
    parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr | ast.keyword)]
    if isinstance(node, ast.Call) and not _passes_its_arguments_on(context, node):
        return [(each, each is node.func) for each in parts]
    return [(each, True) for each in parts]


def _passes_its_arguments_on(context: Context, call: ast.Call) -> bool:
    module, graph = context.module, context.graph
    paths = [context.names.path(module, call.func)]
    paths += [context.names.path(where, maker.func) for where, maker in graph.calls(module, call.func)]
    return any(path and (path.startswith("torch.") or path in _PASSING_BUILTINS) for path in paths) or any(
        map(graph.values.classes.is_network, context.values.of(module, call.func))
    )
