"""Stores into what may be one element of an array, of a value that may have a dimension."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.rules._shared.numeric.actions import KEEPS_SHAPE, box_actions
from rl_migrate.codemods.rules._shared.numeric.operands import arrays_of, known
from rl_migrate.codemods.rules._shared.numeric.operations import parts_of
from rl_migrate.codemods.rules.base import Context

_SIZED = ("numpy.zeros", "numpy.ones", "numpy.empty")


def is_an_element(context: Context, target: ast.Subscript) -> bool:
    """Of an array of numbers. In `table["r"][episode][step]`, nothing need be known of the indexes but the last."""
    indexes: list[ast.expr] = []
    whole: ast.expr = target
    while isinstance(whole, ast.Subscript) and string_of(whole.slice) is None:
        indexes[:0] = parts_of(whole.slice)
        whole = whole.value
    if any(isinstance(part, ast.Slice | ast.Starred) or getattr(part, "value", 0) in (None, ...) for part in indexes):
        return False
    array, calls = known(context, whole), context.graph.only_calls(context.module, whole)
    has_all_axes = array.library == "numpy" and array.dtype is not None and array.has_rank(len(indexes))
    is_a_row = len(indexes) == 1 and bool(calls) and all(_makes_a_row(context, *call) for call in calls)
    # A tuple would mean something else inside a longer index.
    return (has_all_axes or is_a_row) and known(context, indexes[-1]).has_rank(0)


def _makes_a_row(context: Context, module: Module, call: ast.Call) -> bool:
    """The array is shaped by a count, or like a list. Most such have one dimension."""
    path, dtype = context.names.path(module, call.func) or "", argument(call, 1, "dtype")
    if not call.args or (dtype and not (last_name(dtype) or "").startswith(("float", "double"))):
        return False
    if path in _SIZED:
        return arrays_of(context).of(module, call).has_rank(1)
    models = context.graph.known_origins(module, call.args[0]) if path.removesuffix("_like") in _SIZED else ()
    return any(not model.items and isinstance(model.node, ast.List | ast.ListComp) for model in models)


def may_have_dimensions(context: Context, value: ast.expr) -> bool:
    """Some term of it comes from `.numpy()`, is an env's action, or is an array with a dimension on some path."""
    if value in context.names.shared(box_actions):
        return True
    arrays = arrays_of(context)
    terms, seen = [(context.module, value, True)], {(value, True)}
    for module, term, is_whole in terms:
        for origin in () if arrays.of(module, term).has_rank(0) else context.graph.known_origins(module, term):
            is_all = is_whole and not origin.items and not isinstance(origin.node, ast.Subscript)
            if is_from_a_tensor(origin.node) or (is_all and _makes_a_dimension(context, origin)):
                return True
            new = [part for part in _terms(context, origin) if (part, is_all) not in seen]
            seen.update((part, is_all) for part in new)
            terms += [(origin.module, part, is_all) for part in new]
    return False


def is_from_a_tensor(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "numpy"


def _makes_a_dimension(context: Context, origin: Origin) -> bool:
    if not isinstance(origin.node, ast.Call):
        return False
    made = arrays_of(context).of(origin.module, origin.node)
    is_sized = context.names.path(origin.module, origin.node.func) in _SIZED and not made.has_rank(0)
    return is_sized or (made.library == "numpy" and made.rank > 0)


def _terms(context: Context, origin: Origin) -> Sequence[ast.expr]:
    match origin.node:
        case ast.BinOp(left, op, right) | ast.AugAssign(left, op, right) if not isinstance(op, ast.MatMult):
            return left, right
        case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Invert(), inner) | ast.Subscript(inner):
            return [inner]
        case ast.Call(function, given) if context.names.path(origin.module, function) in KEEPS_SHAPE:
            return given[:1]
    return ()
