"""Stores into what may be one element of an array, of a value that may have a dimension."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.numeric.arrays import arrays_of
from rl_migrate.codemods.rules.numeric.sources import EACH, Source

_LIKE = {f"numpy.{each}_like" for each in ("zeros", "ones", "empty")}
_SIZED = {f"numpy.{each}" for each in ("zeros", "ones", "empty")}


def is_in_a_row_of_numbers(context: Context, target: ast.Subscript) -> bool:
    """For an unknown rank: the array is shaped like a list, or by a count. Most such have one dimension."""
    module, sources = context.module, arrays_of(context).sources
    if not isinstance(target.slice, ast.Name | ast.Constant | ast.UnaryOp):
        return False
    calls = sources.calls(module, target.value)
    return (
        0 < len(calls) == len(sources.of(module, target.value))
        and all(_makes_a_row(context, where, call) for where, call in calls)
        and is_integer(context, target.slice)
    )


def _makes_a_row(context: Context, module: Module, call: ast.Call) -> bool:
    path, dtype = context.names.path(module, call.func), argument(call, 1, "dtype")
    if not call.args or (dtype and not (last_name(dtype) or "").startswith(("float", "double"))):
        return False
    if path in _SIZED:
        return arrays_of(context).of(module, call).has_rank(1)
    models = arrays_of(context).sources.of(module, call.args[0]) if path in _LIKE else ()
    return any(each and each.item is None and isinstance(each.node, ast.List | ast.ListComp) for each in models)


def is_integer(context: Context, index: ast.expr) -> bool:
    """A tuple would mean something else inside a longer index."""
    arrays = arrays_of(context)
    if arrays.of(context.module, index).has_rank(0):
        return True
    return all(each and _counts(context, each) for each in arrays.sources.of(context.module, index))


def _counts(context: Context, source: Source) -> bool:
    node, path = source.node, context.names.path
    while isinstance(node, ast.Call) and node.args and path(source.module, node.func) == "builtins.reversed":
        node = node.args[0]
    return source.item == EACH and isinstance(node, ast.Call) and path(source.module, node.func) == "builtins.range"


def may_have_dimensions(context: Context, value: ast.expr) -> bool:
    """Some term of it comes from `.numpy()`, or is known to have a dimension on some path."""
    arrays = arrays_of(context)
    queue, seen = [(context.module, value)], {value}
    for module, node in queue:
        if arrays.of(module, node).has_rank(0):
            continue
        for source in filter(None, arrays.sources.of(module, node)):
            made = source.node
            if isinstance(made, ast.Call) and isinstance(made.func, ast.Attribute) and made.func.attr == "numpy":
                return True
            terms = [each for each in _terms(source) if each not in seen]
            seen.update(terms)
            queue += [(source.module, each) for each in terms]
    return any(each.library == "numpy" and each.rank > 0 for each in arrays.each(context.module, value))


def _terms(source: Source) -> Iterator[ast.expr]:
    node = source.node
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult):
        yield from (node.left, node.right)
    elif isinstance(node, ast.AugAssign):
        yield from (node.target, node.value)
    elif isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
        yield node.operand
    elif isinstance(node, ast.Subscript):
        yield node.value
