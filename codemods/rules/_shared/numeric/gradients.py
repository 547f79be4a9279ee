"""The calls of a function through which the gradient of a loss flows."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.names import Unknown
from rl_migrate.codemods.analysis.scopes import FUNCTIONS
from rl_migrate.codemods.rules._shared.numeric.operations import NAMES
from rl_migrate.codemods.rules.base import Context

Loop = ast.For | ast.While
Network = Origin | Unknown

_COPYING_CALLS = ("Tensor", "tensor", "Variable", "_like")
_TURNS_OFF = {"no_grad": True, "inference_mode": True, "set_grad_enabled": False}
"""The modes, each with the flag under which it records no gradient."""
_PASSING_BUILTINS = {f"builtins.{name}" for name in ("sum", "min", "max", "abs", "list", "reversed")}


class _Step(NamedTuple):
    """An expression on a path from a loss back to a network."""

    node: ast.AST
    is_carried: bool = False
    """It reaches the loss from an earlier round of the loop."""
    is_guessed: bool = False
    """The path leads through a call that may not pass the gradient on."""


def earliest_passes(
    context: Context, losses: list[ast.expr], networks_of: Callable[[ast.Call], Iterable[Network]]
) -> dict[ast.AST, dict[Network, ast.Call]]:
    """For each loss, the first call of each network that it depends on. One walk serves all, as they share paths."""
    dependents = _paths(context, losses, None)
    reached: dict[_Step, dict[Network, ast.Call]] = defaultdict(dict)
    calls = [(step.node, step) for step in dependents if isinstance(step.node, ast.Call)]
    for call, start in sorted(calls, key=lambda pair: context.module.span(pair[0])):
        for network in networks_of(call):
            pending = [start]
            while pending:
                if network not in reached[step := pending.pop()]:
                    reached[step][network] = call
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
        is_opaque = isinstance(node, ast.Call) and not _passes_its_arguments_on(context, node)
        for part in [node.value] if isinstance(node, ast.Subscript) else ast.iter_child_nodes(node):
            if isinstance(part, ast.expr | ast.keyword):
                is_guessed = step.is_guessed or (is_opaque and part is not vars(node)["func"])
                yield _Step(part, step.is_carried, is_guessed)
    bindings = context.names.bindings(module, node) if isinstance(node, ast.Name) else ()
    statements = [module.statement(each.node) for each in bindings if each]
    made = [
        each
        for each in origins
        if each.module is module and each.node is not node and not is_without_graph(module, each.node)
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


def innermost_loop(module: Module, *nodes: ast.AST) -> Loop | None:
    """The one of their function that has them all in its body."""
    outers = takewhile(lambda outer: not isinstance(outer, FUNCTIONS), module.ancestors(nodes[0]))
    loops = (outer for outer in outers if isinstance(outer, Loop))
    return next((loop for loop in loops if all(is_in_body(module, node, loop) for node in nodes)), None)


def _function_of(module: Module, node: ast.AST) -> ast.AST:
    return next((each for each in module.ancestors(node) if isinstance(each, FUNCTIONS)), module.tree)


def _comes_round(module: Module, value: ast.AST, read: ast.AST, loop: Loop | None) -> bool:
    is_below = loop is not None and module.span(value)[1] >= module.span(read)[1]
    if not is_below or innermost_loop(module, read, value) is not loop:
        return False
    # A comprehension takes its items first, although they are written last.
    inner = {each for each in module.ancestors(read) if hasattr(each, "generators")}
    return inner.isdisjoint(module.ancestors(value))


def _is_cut(context: Context, node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr in NAMES.without_gradient
    if not isinstance(node, ast.Name | ast.Call):
        return isinstance(node, ast.Compare)
    path = context.names.path(context.module, node.func) if isinstance(node, ast.Call) else None
    if path and path.startswith("torch.") and path.endswith(_COPYING_CALLS):
        return True
    return all(  # As an action that a network has sampled.
        isinstance(origin, Origin) and (_ends_a_graph(origin.node) or is_without_graph(origin.module, origin.node))
        for origin in context.graph.origins(context.module, node)
    )


def _ends_a_graph(node: ast.AST) -> bool:
    while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute) and node.attr in NAMES.without_gradient:
            return True
        node = node.func if isinstance(node, ast.Call) else node.value
    return False


def is_without_graph(module: Module, node: ast.AST) -> bool:
    for outer in module.ancestors(node):
        managers = [item.context_expr for item in getattr(outer, "items", ())]
        for mode in (*managers, *getattr(outer, "decorator_list", ())):
            name = module.imported_name(getattr(mode, "func", mode))
            flag = argument(mode, 0, "mode") if isinstance(mode, ast.Call) else None
            if name in _TURNS_OFF and (literal(flag) if flag else True) is _TURNS_OFF[name]:
                return True
    return False


def _passes_its_arguments_on(context: Context, call: ast.Call) -> bool:
    module, graph = context.module, context.graph
    paths = [context.names.path(module, call.func)]
    paths += [context.names.path(where, maker.func) for where, maker in graph.calls(module, call.func)]
    is_network = any(map(graph.values.classes.is_network, context.values.of(module, call.func)))
    return is_network or any(path and (path.startswith("torch.") or path in _PASSING_BUILTINS) for path in paths)
