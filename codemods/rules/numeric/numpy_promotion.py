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
    module, arrays = context.module, arrays_of(context)
    crosses = context.versions.crosses("numpy", Version("2.0"))
    if crosses == "no" or not any(name in module.attributes for name in ("uint8", "float32")):
        return
    for node in module.all(ast.BinOp):
        for one, other in ((node.left, node.right), (node.right, node.left)):
            held, number = arrays.of(module, one), literal(other)
            if held.library != "numpy":
                continue
            if held.dtype == "uint8" and isinstance(node.op, _WHOLE) and type(number) is int:
                if held == _BYTE:
                    yield _converted(context, one, "int", "a uint8 and a Python int give a uint8, which wraps around")
                elif not 0 <= number <= 255:
                    message = (
                        f"Since numpy 2.0, {number} does not widen a uint8 array but raises. Use .astype(int) first."
                    )
                    yield Proposal(node, "manual", message)
            elif held.dtype == "float32" and held.rank > 0 and arrays.of(module, other) == _DOUBLE:
                yield _converted(context, other, "float", "a float64 scalar makes a float32 array float64")
    for total in module.all(ast.AugAssign):
        adds_single = isinstance(total.op, ast.Add) and arrays.of(module, total.value) == _SINGLE
        if adds_single and any(each.library == "python" for each in arrays.each(module, total.target)):
            yield _converted(context, total.value, "float", "a sum that starts as a Python number stays float32")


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
