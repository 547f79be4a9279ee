"""`copy=False`, which meant "copy only if needed" and now means "never copy"."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import partial

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import has_stars, keyword_of, literal
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, dropping
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.compat.catalogue.numeric import requiring

_MESSAGE = "Since numpy 2.0, np.array(copy=False) raises where a copy is needed."
_NONE = requiring("numpy", "array(copy=None)")


def check(context: Context) -> Iterator[Proposal]:
    module, crosses = context.module, context.versions.crosses("numpy", Version("2.0"))
    for call in library_calls(context, "numpy.array") if crosses != "no" else ():
        keyword = keyword_of(call, "copy")
        if keyword is None or (crosses == "maybe" and _suits_numpy_2(context, call)):
            continue
        value = keyword.value
        if literal(value) == 0:  # also False
            fits_asarray = {each.arg for each in call.keywords} <= {"copy", "dtype", "order"} and not has_stars(call)
            if fits_asarray and isinstance(call.func, ast.Attribute):
                fix = Fix((rename_attribute(context, call.func, "asarray"), dropping(module, call, "copy")))
                yield Proposal(call, "fix", f"{_MESSAGE} np.asarray does what it did.", fix)
            else:
                fix = Fix((changing(module, value, lambda _: "None"),))
                yield Proposal(call, "fix", f"{_MESSAGE} copy=None does what it did.", fix, requires=_NONE)
        elif literal(value) is ... and not any(literal(each) is None for each in ast.walk(value)):
            fix = Fix((changing(module, value, partial(_or_none, value)),))
            message = f"{_MESSAGE} A false value must be None."
            yield Proposal(call, "fix" if crosses == "yes" else "unsafe", message, fix, requires=_NONE)


def _suits_numpy_2(context: Context, call: ast.Call) -> bool:
    """The call cannot need a copy, expects the error, or follows the protocol of `__array__`."""
    module = context.module
    for outer in module.ancestors(call):
        guards = [each.type for each in getattr(outer, "handlers", ()) if each.type]
        guards += [each.context_expr for each in getattr(outer, "items", ())]
        is_expected = any(getattr(each, "id", "") == "ValueError" for guard in guards for each in ast.walk(guard))
        if is_expected or getattr(outer, "name", "") == "__array__":
            return True
    if len(call.args) != 1 or len(call.keywords) != 1:
        return False
    held = arrays_of(context).of(module, call.args[0])
    return held.library == "numpy" and held.rank > 0


def _or_none(node: ast.expr, text: str) -> str:
    return f"({text}) or None" if isinstance(node, ast.IfExp | ast.NamedExpr) else f"{text} or None"


RULE = Rule(
    name="numpy-copy",
    summary="Write `np.asarray` for `np.array(copy=False)`.",
    description="""\
Where `np.asarray` lacks one of the other keywords, the rule writes `copy=None`. A computed flag becomes
`copy=flag or None`, which is `unsafe` while the code may have been written for numpy 2. In such code, a call stays
if it needs no copy, expects the `ValueError`, or stands in `__array__`.""",
    gate=(Crosses("numpy", "2.0"),),
    example=Example(
        before="""\
import numpy as np

batch = np.array([1, 2], dtype=np.float32, copy=False)
""",
        after="""\
import numpy as np

batch = np.asarray([1, 2], dtype=np.float32)
""",
    ),
    check=check,
    needs_any=("numpy",),
)
