"""Arithmetic whose dtype changed with numpy 2's rules of promotion."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.numeric.arrays import arrays_of
from rl_migrate.codemods.rules.numeric.operations import Array
from rl_migrate.codemods.rules.numeric.writing import passed_to

_WHOLE = (ast.Add, ast.Sub, ast.Mult)
_BYTE = Array("numpy", 0, True, "uint8")
_SINGLE = Array("numpy", 0, True, "float32")
_DOUBLE = Array("numpy", 0, True, "float64")


def check(context: Context) -> Iterator[Proposal]:
    if context.versions.crosses("numpy", Version("2.0")) == "no":
        return
    has_bytes, has_singles = _names_dtype(context, "uint8"), _names_dtype(context, "float32")
    for node in context.module.all(ast.BinOp) if has_bytes or has_singles else ():
        for one, other in ((node.left, node.right), (node.right, node.left)):
            number = literal(other)
            if has_bytes and type(number) is int and isinstance(node.op, _WHOLE):
                yield from _with_int(context, node, one, number)
            elif has_singles and number is ... and literal(one) is ... and _is_widened(context, one, other):
                yield _converted(context, other, "float", "a float64 scalar makes a float32 array float64")
    for total in context.module.all(ast.AugAssign) if has_singles else ():
        if isinstance(total.op, ast.Add) and _adds_single_to_number(context, total):
            yield _converted(context, total.value, "float", "a sum that starts as a Python number stays float32")


def _names_dtype(context: Context, dtype: str) -> bool:
    """Following every operand is costly, so only a file that names the dtype for an array is searched."""
    module = context.module
    owners = {context.names.path(module, each.value) for each in module.attributes.get(dtype, ())}
    return bool(owners if "numpy" in module.attributes else owners - {"torch"})


def _with_int(context: Context, node: ast.BinOp, operand: ast.expr, number: int) -> Iterator[Proposal]:
    held = arrays_of(context).of(context.module, operand)
    if held == _BYTE:
        yield _converted(context, operand, "int", "a uint8 and a Python int give a uint8, which wraps around")
    elif (held.library, held.dtype) == ("numpy", "uint8") and not 0 <= number <= 255:
        message = f"Since numpy 2.0, {number} does not widen a uint8 array but raises. Use .astype(int) first."
        yield Proposal(node, "manual", message)


def _is_widened(context: Context, array: ast.expr, scalar: ast.expr) -> bool:
    arrays = arrays_of(context)
    if arrays.of(context.module, scalar) != _DOUBLE:
        return False
    held = arrays.of(context.module, array)
    return (held.library, held.dtype) == ("numpy", "float32") and held.rank > 0


def _adds_single_to_number(context: Context, total: ast.AugAssign) -> bool:
    module, arrays = context.module, arrays_of(context)
    is_single = arrays.of(module, total.value) == _SINGLE
    return is_single and any(each.library == "python" for each in arrays.each(module, total.target))


def _converted(context: Context, node: ast.expr, builtin: str, change: str) -> Proposal:
    is_certain = context.versions.crosses("numpy", Version("2.0")) == "yes"
    message = f"Since numpy 2.0, {change}. {builtin}() keeps the old result."
    return Proposal(node, "fix" if is_certain else "unsafe", message, passed_to(context, node, builtin))


RULE = Rule(
    name="numpy-promotion",
    summary="Keep the dtypes that arithmetic gave before numpy 2.",
    description="""\
Where the code shows the dtypes: a `uint8` scalar with a Python int gets `int()`; a `float64` scalar beside a `float32`
array gets `float()`, as does a `float32` that is added to a running total. These are `unsafe` while the code may have
been written for numpy 2. A `uint8` array with a constant beyond 255 is reported.

Most dtypes are known only at run time, so this rule cannot find every change.""",
    gate="numpy 2.0 lies between the source and the target release",
    example=Example(
        before="""\
import numpy as np

weights = np.ones(4, dtype=np.float32) / np.sqrt(4)
""",
        after="""\
import numpy as np

weights = np.ones(4, dtype=np.float32) / float(np.sqrt(4))
""",
        source=("numpy==1.23",),
    ),
    check=check,
    needs_any=("uint8", "float32"),
)
