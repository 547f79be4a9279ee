"""An array of one element where a number is needed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.rules._shared.numeric.age import predates
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.element_stores import (
    has_an_index_for_each_axis,
    is_in_a_row_of_numbers,
    may_have_dimensions,
)
from rl_migrate.codemods.rules._shared.numeric.operations import Array
from rl_migrate.codemods.rules._shared.numeric.suspects import Change
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Target

_MESSAGE = "Since numpy 2.4, an array of one element no longer passes for a number. .item() gives the number."
_VIEW = (
    "Since numpy 2.4, an element no longer takes an array of one element, which this value may be. With `...` at the "
    "end of the index, it takes that and a number alike."
)


def check(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    stores = Change(context, "numpy", "2.4", _names_numpy(context))
    conversions = Change(context, "numpy", "2.4", stores.is_followed or stores.is_old == "yes")
    for call in library_calls(context, "builtins.float", "builtins.int"):
        if len(call.args) != 1 or isinstance(given := call.args[0], ast.Starred):
            continue
        if conversions.is_followed and (_has_dimensions(context, given) or _is_from_a_tensor(context, given)):
            yield Proposal(given, "fix", _MESSAGE, followed_by(module, given, ".item()"))
        elif any(map(_may_have_one_element, conversions.operand(given))):
            yield conversions.unchecked(given, _MESSAGE, followed_by(module, given, ".item()"))
    for target in module.all(ast.Subscript):
        statement = module.parent(target)
        if (
            isinstance(target.ctx, ast.Store)
            and isinstance(statement, ast.Assign | ast.AugAssign)
            and not isinstance(statement.value, ast.Constant)
            and _may_be_one_element(target.slice)
        ):
            is_array = any(each.may_be("numpy") for each in stores.operand(target.value))
            proposals = list(_stored(context, target, statement)) if is_array and stores.is_followed else []
            yield from proposals
            if is_array and not proposals and _may_take_an_array(stores, target, statement.value):
                yield stores.unchecked(target, _MESSAGE)


def _names_numpy(context: Context) -> bool:
    return not context.module.document.words.isdisjoint(("numpy", "np"))


def _may_have_one_element(held: Array) -> bool:
    return held.may_be("numpy") and not held.has_rank(0)


def _may_take_an_array(change: Change, target: ast.Subscript, value: ast.expr) -> bool:
    is_a_row = all(each.rank for each in change.operand(target))
    return change.is_old != "no" and not is_a_row and any(map(_may_have_one_element, change.operand(value)))


def _stored(context: Context, target: ast.Subscript, statement: ast.Assign | ast.AugAssign) -> Iterator[Proposal]:
    module, value = context.module, statement.value
    place = arrays_of(context).of(module, target)
    # An array of objects takes any value as it is.
    is_element = place.library == "numpy" and place.has_rank(0) and place.dtype is not None
    is_in_a_row = place.library == "numpy" and not place.rank and is_in_a_row_of_numbers(context, target)
    if not (is_element or is_in_a_row or has_an_index_for_each_axis(context, target)):
        return
    is_alone = isinstance(statement, ast.AugAssign) or statement.targets == [target]
    if is_element and is_alone and _has_dimensions(context, value):
        yield Proposal(value, "fix", _MESSAGE, followed_by(module, value, ".item()"))
    elif not may_have_dimensions(context, value):
        return
    elif isinstance(statement, ast.AugAssign):
        yield Proposal(value, "manual", f"{_MESSAGE} This value may be such an array.")
    else:
        parts = target.slice.elts if isinstance(target.slice, ast.Tuple) else [target.slice]
        end = module.span(parts[-1])[1]
        # In parentheses of its own, the last part would become a tuple.
        is_bare = module.document.code[end : module.span(target)[1]].strip() == b"]"
        fix = Fix((Edit(end, end, ", ..."),)) if is_bare else None
        yield Proposal(target, "fix" if fix else "manual", _VIEW, fix)


def _may_be_one_element(index: ast.expr) -> bool:
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    return bool(parts) and not any(
        isinstance(each, ast.Slice | ast.JoinedStr) or string_of(each) or getattr(each, "value", None) is ...
        for each in parts
    )


def _has_dimensions(context: Context, node: ast.expr) -> bool:
    held = arrays_of(context).of(context.module, node)
    return held.library == "numpy" and held.rank > 0


def _is_from_a_tensor(context: Context, node: ast.expr) -> bool:
    """`.numpy()` gives an array whatever the rank, and `.item()` is right for each."""
    module, arrays = context.module, arrays_of(context)
    calls = [call for _, call in context.graph.only_calls(module, node)]
    return (
        bool(calls)
        and all(isinstance(each.func, ast.Attribute) and each.func.attr == "numpy" for each in calls)
        and not arrays.of(module, node).has_rank(0)
        and predates(context, "numpy", "2.4")
    )


RULE = Rule(
    name="numpy-item",
    summary="Write `.item()` where an array of one element stood for a number.",
    description="""\
In `float(a)`, `int(a)` and `b[i] = a`, where the code shows that `a` is an array with a dimension, and that `b[i]` is
one element. `float` and `int` also get it for the result of `.numpy()`.

Where `a` is computed from the result of `.numpy()`, or on some path from an array such as `np.zeros(shape)`, its rank
is unknown. So `b[i] = a` becomes `b[i, ...] = a`, which is right for every rank, and `b[i] += a` is reported. That
includes a `b` that is shaped like a list, as by `np.zeros_like(rewards)`, or that lies in a dict. Elsewhere, an unknown
rank gives an unchecked site: nearly all such lines are right. In code that may have been written for numpy 2.4, only
a known dimension counts.""",
    gate=(Target("numpy", "2.4"),),
    example=Example(
        before="""\
import numpy as np

action = int(np.random.choice(4, size=1))
""",
        after="""\
import numpy as np

action = int(np.random.choice(4, size=1).item())
""",
    ),
    check=check,
    needs_any=("numpy",),
)
