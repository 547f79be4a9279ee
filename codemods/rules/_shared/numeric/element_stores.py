"""Stores into what may be one element of an array, of a value that may have a dimension."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules._shared.numeric.age import predates
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules.base import Context

_LIKE = {f"numpy.{each}_like" for each in ("zeros", "ones", "empty")}
_SIZED = {f"numpy.{each}" for each in ("zeros", "ones", "empty")}
_KEEPS_SHAPE = {f"numpy.{each}" for each in ("array", "asarray", "clip", "sqrt", "abs", "square", "exp", "log", "tanh")}


def has_an_index_for_each_axis(context: Context, target: ast.Subscript) -> bool:
    """As in `table["r"][episode][step]`, where nothing need be known of the indexes but the last."""
    arrays, indexes = arrays_of(context), list[ast.expr]()
    whole: ast.expr = target
    while isinstance(whole, ast.Subscript) and string_of(whole.slice) is None:
        indexes[:0] = whole.slice.elts if isinstance(whole.slice, ast.Tuple) else [whole.slice]
        whole = whole.value
    if any(isinstance(each, ast.Slice | ast.Starred) or getattr(each, "value", 0) in (None, ...) for each in indexes):
        return False
    made = arrays.of(context.module, whole)
    is_numeric = made.library == "numpy" and made.dtype is not None
    return is_numeric and made.has_rank(len(indexes)) and is_integer(context, indexes[-1])


def is_in_a_row_of_numbers(context: Context, target: ast.Subscript) -> bool:
    """For an unknown rank: the array is shaped like a list, or by a count. Most such have one dimension."""
    if not isinstance(target.slice, ast.Name | ast.Constant | ast.UnaryOp):
        return False
    calls = context.graph.only_calls(context.module, target.value)
    return (
        bool(calls)
        and all(_makes_a_row(context, where, call) for where, call in calls)
        and is_integer(context, target.slice)
    )


def _makes_a_row(context: Context, module: Module, call: ast.Call) -> bool:
    path, dtype = context.names.path(module, call.func), argument(call, 1, "dtype")
    if not call.args or (dtype and not (last_name(dtype) or "").startswith(("float", "double"))):
        return False
    if path in _SIZED:
        return arrays_of(context).of(module, call).has_rank(1)
    models = context.graph.known_origins(module, call.args[0]) if path in _LIKE else ()
    return any(not each.items and isinstance(each.node, ast.List | ast.ListComp) for each in models)


def is_integer(context: Context, index: ast.expr) -> bool:
    """A tuple would mean something else inside a longer index."""
    arrays = arrays_of(context)
    if arrays.of(context.module, index).has_rank(0):
        return True
    return all(
        isinstance(each, Origin) and _counts(context, each) for each in arrays.graph.origins(context.module, index)
    )


def _counts(context: Context, source: Origin) -> bool:
    node, path = source.node, context.names.path
    while isinstance(node, ast.Call) and node.args and path(source.module, node.func) == "builtins.reversed":
        node = node.args[0]
    return source.items == (None,) and isinstance(node, ast.Call) and path(source.module, node.func) == "builtins.range"


def may_have_dimensions(context: Context, value: ast.expr) -> bool:
    """Some term of it comes from `.numpy()`, or is an array with a dimension on some path."""
    held = arrays_of(context).each(context.module, value)
    if any(each.library == "torch" for each in held):  # A view would refuse one that has a gradient.
        return False
    return any(each.library == "numpy" and each.rank > 0 for each in held) or (
        predates(context, "numpy", "2.4")
        and (
            any(_is_from_a_tensor(each.node) for each in _made_from(context, value, _terms_or_wholes))
            or any(_has_a_dimension(context, each) for each in _made_from(context, value, _terms_of_its_shape))
        )
    )


def _made_from(
    context: Context, value: ast.expr, terms_of: Callable[[Context, Origin], list[ast.expr]]
) -> Iterator[Origin]:
    arrays = arrays_of(context)
    queue, seen = [(context.module, value)], {value}
    for module, node in queue:
        for source in () if arrays.of(module, node).has_rank(0) else arrays.graph.known_origins(module, node):
            yield source
            terms = [each for each in terms_of(context, source) if each not in seen]
            seen.update(terms)
            queue += [(source.module, each) for each in terms]


def _is_from_a_tensor(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "numpy"


def _has_a_dimension(context: Context, source: Origin) -> bool:
    if source.items or not isinstance(source.node, ast.Call):
        return False
    made = arrays_of(context).of(source.module, source.node)
    is_sized = context.names.path(source.module, source.node.func) in _SIZED and not made.has_rank(0)
    return is_sized or (made.library == "numpy" and made.rank > 0)


def _terms_or_wholes(_: Context, source: Origin) -> list[ast.expr]:
    return [source.node.value] if isinstance(source.node, ast.Subscript) else _operands(source.node)


def _terms_of_its_shape(context: Context, source: Origin) -> list[ast.expr]:
    node = source.node
    if source.items:
        return []
    if isinstance(node, ast.Call) and context.names.path(source.module, node.func) in _KEEPS_SHAPE:
        return node.args[:1]
    return _operands(node)


def _operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult):
        return [node.left, node.right]
    if isinstance(node, ast.AugAssign):
        return [node.target, node.value]
    return [node.operand] if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not) else []
