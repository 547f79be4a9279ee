"""The calls of a function through which the gradient of a loss flows."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from rl_migrate.codemods.analysis.calls import argument, literal
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.scopes import FUNCTIONS
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.sources import called_method
from rl_migrate.codemods.rules.base import Context

Loop = ast.For | ast.While

_CUTTING_MEMBERS = {
    *("detach", "data", "item", "numpy", "tolist", "size", "shape"),
    *("sample", "multinomial", "argmax", "argmin", "long", "int", "bool"),
}
_COPYING_CALLS = ("Tensor", "tensor", "Variable", "_like")
_PASSING_BUILTINS = {f"builtins.{name}" for name in ("sum", "min", "max", "abs", "list", "reversed")}


class Pass(NamedTuple):
    call: ast.Call
    is_carried: bool
    """Its result reaches the loss from an earlier round of the loop."""


class _Way(NamedTuple):
    node: ast.AST
    is_carried: bool = False
    is_guessed: bool = False
    """It leads through a call that may not pass the gradient on."""


def forward_passes(context: Context, loss: ast.expr, loop: Loop | None = None) -> Iterator[Pass]:
    """With a loop, those of its later rounds. Lists and loops bring a whole rollout in reach, so they take no guess."""
    module, found = context.module, [_Way(loss)]
    for node, is_carried, is_guessed in found:
        if _is_cut(context, node) or _holds_no_graph(context, node):
            continue
        if isinstance(node, ast.Call):
            yield Pass(node, is_carried)
        stored = [each for each in _stored(context, node, loop, is_guessed) if not _is_without_graph(module, each)]
        if loop and is_in_body(module, node, loop):
            # What was bound before the loop is gone after the first round, if the loop binds it too.
            stored = [each for each in stored if is_in_body(module, each, loop)] or stored
        ways = [_Way(each, is_carried or _comes_round(module, each, node, loop), is_guessed) for each in stored]
        ways += [_Way(each, is_carried, is_guessed or not is_sure) for each, is_sure in _operands(context, node)]
        found += [each for each in ways if each not in found and not (loop and each.is_guessed)]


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
    if isinstance(node, ast.Call):
        path = context.names.path(context.module, node.func) or ""
        is_torch = path.startswith("torch.")
        return is_torch and (path.endswith(_COPYING_CALLS) or last_name(node.func) in _CUTTING_MEMBERS)
    return isinstance(node, ast.Compare) or (isinstance(node, ast.Attribute) and node.attr in _CUTTING_MEMBERS)


def _holds_no_graph(context: Context, node: ast.AST) -> bool:
    """As an action that a network has sampled."""
    if not isinstance(node, ast.Name | ast.Call):
        return False
    sources = arrays_of(context).sources.of(context.module, node)
    return all(each and (_ends_a_graph(each.node) or _is_without_graph(each.module, each.node)) for each in sources)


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
    module, sources = context.module, arrays_of(context).sources
    paths = [context.names.path(module, call.func)]
    paths += [context.names.path(where, maker.func) for where, maker in sources.calls(module, call.func)]
    return any(path and (path.startswith("torch.") or path in _PASSING_BUILTINS) for path in paths) or any(
        map(sources.is_own_network, context.values.of(module, call.func))
    )


def _stored(context: Context, node: ast.AST, loop: Loop | None, is_guessed: bool) -> Iterator[ast.expr]:
    """What a variable is given, or a list is filled with."""
    module = context.module
    if isinstance(node, ast.Name):
        for binding in context.names.bindings(module, node):
            if binding and _function_of(module, binding.node) is _function_of(module, node):
                uses = context.names.uses(module, binding)
                if not any(last_name(module.parent(each)) == "detach_" for each in uses):
                    yield from _given(context, binding.node)
                    yield from () if is_guessed else _added(module, uses)
    elif isinstance(node, ast.Attribute) and isinstance(loop, ast.For) and loop.iter in (node, *module.ancestors(node)):
        sources = arrays_of(context).sources
        if lists := sources.of(module, node) - {None}:
            yield from _added(module, [one for one in module.attributes[node.attr] if lists & sources.of(module, one)])


def _added(module: Module, lists: list[ast.Name] | list[ast.Attribute]) -> Iterator[ast.expr]:
    calls = (called_method(module, each) for each in lists)
    items = (call.args[-1] for call in calls if call and call.args and last_name(call.func) in ("append", "insert"))
    # Which part of a record is read later is not known.
    return (each for each in items if not isinstance(each, ast.Tuple | ast.List | ast.Dict))


def _given(context: Context, target: ast.AST) -> Iterator[ast.expr]:
    parent = context.module.parent(target)
    if isinstance(parent, ast.Assign | ast.AugAssign):
        yield parent.value
    elif isinstance(parent, ast.For | ast.comprehension) and not isinstance(parent.iter, ast.GeneratorExp):
        yield parent.iter
    elif isinstance(parent, ast.Tuple | ast.List):
        position = [each is target for each in parent.elts].index(True)
        for whole in _given(context, parent):
            yield from _part(context, whole, position, len(parent.elts))


def _part(context: Context, whole: ast.expr, position: int, width: int) -> list[ast.expr]:
    path = context.names.path(context.module, whole.func) if isinstance(whole, ast.Call) else None
    if isinstance(whole, ast.Call) and path == "builtins.enumerate":
        return whole.args[:1] if position else []
    if isinstance(whole, ast.Call) and path == "builtins.zip":
        return [whole.args[position]] if len(whole.args) == width else []
    return [whole.elts[position]] if isinstance(whole, ast.Tuple) and len(whole.elts) == width else [whole]
