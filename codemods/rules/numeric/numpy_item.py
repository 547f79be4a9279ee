"""An array of one element where a number is needed."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.editing.expressions import followed_by
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.numeric.arrays import arrays_of
from rl_migrate.codemods.rules.numeric.writing import library_calls, reaches

_MESSAGE = "Since numpy 2.4, an array of one element no longer passes for a number. .item() gives the number."


def check(context: Context) -> Iterator[Proposal]:
    module, arrays = context.module, arrays_of(context)
    if not reaches(context, "numpy", "2.4"):
        return
    calls = library_calls(context, "builtins.float", "builtins.int")
    given = (call.args[0] for call in calls if len(call.args) == 1)
    found = [each for each in given if _has_dimensions(context, each) or _is_from_a_tensor(context, each)]
    for target in module.all(ast.Subscript) if not module.document.words.isdisjoint(("numpy", "np")) else ():
        statement = module.parent(target)
        if isinstance(statement, ast.Assign) and statement.targets == [target] and _may_be_one_element(target.slice):
            place = arrays.of(module, target)
            # An array of objects takes any value as it is.
            if (
                place.library == "numpy"
                and place.has_rank(0)
                and place.dtype
                and _has_dimensions(context, statement.value)
            ):
                found.append(statement.value)
    yield from (Proposal(each, "fix", _MESSAGE, followed_by(module, each, ".item()")) for each in found)


def _may_be_one_element(index: ast.expr) -> bool:
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    return not any(isinstance(each, ast.Slice | ast.JoinedStr) or string_of(each) for each in parts)


def _has_dimensions(context: Context, node: ast.expr) -> bool:
    held = arrays_of(context).of(context.module, node)
    return held.library == "numpy" and held.rank > 0


def _is_from_a_tensor(context: Context, node: ast.expr) -> bool:
    """`.numpy()` gives an array whatever the rank, and `.item()` is right for each."""
    module, arrays = context.module, arrays_of(context)
    calls = [call for _, call in arrays.sources.calls(module, node)]
    return (
        0 < len(calls) == len(arrays.sources.of(module, node))
        and all(isinstance(each.func, ast.Attribute) and each.func.attr == "numpy" for each in calls)
        and not arrays.of(module, node).has_rank(0)
    )


RULE = Rule(
    name="numpy-item",
    summary="Write `.item()` where an array of one element stood for a number.",
    description="""\
In `float(a)`, `int(a)` and `b[i] = a`, where the code shows that `a` is an array with a dimension, and that `b[i]` is
one element. `float` and `int` also get it for the result of `.numpy()`. Elsewhere, an unknown rank gives no finding:
nearly all such lines are right.""",
    gate="target numpy 2.4 or later",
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
