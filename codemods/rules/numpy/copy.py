"""`copy=False`, which meant "copy only if needed" and now means "never copy"."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, dropping
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.operands import known
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_COPY = Change("numpy-copy")
_NONE = "array(copy=None)"


def check(context: Context) -> Iterator[Suspect]:
    module, crossed = context.module, _COPY.crossed(context)
    for call in library_calls(context, "numpy.array"):
        value = argument(call, None, "copy")
        if value is None or (crossed == "maybe" and _suits_numpy_2(context, call)):
            continue
        is_false = literal(value) == 0
        fits_asarray = {keyword.arg for keyword in call.keywords} <= {"copy", "dtype", "order"} and not has_stars(call)
        if is_false and fits_asarray and isinstance(call.func, ast.Attribute):
            fix = Fix((rename_attribute(context, call.func, "asarray"), dropping(module, call, "copy")))
            yield _COPY.site(call, fix, "np.asarray does what it did.")
        elif is_false:
            fix = Fix((changing(module, value, "None".format),))
            yield _COPY.site(call, fix, "copy=None does what it did.", writes=_NONE)
        elif literal(value) is ... and not any(literal(part) is None for part in ast.walk(value)):
            form = "({}) or None" if isinstance(value, ast.IfExp | ast.NamedExpr) else "{} or None"
            fix = Fix((changing(module, value, form.format),))
            yield _COPY.site(call, fix, "A false value must be None.", is_old=crossed, writes=_NONE)


def _suits_numpy_2(context: Context, call: ast.Call) -> bool:
    """The call cannot need a copy, expects the error, or follows the protocol of `__array__`."""
    for outer in context.module.ancestors(call):
        guards = [handler.type for handler in getattr(outer, "handlers", ()) if handler.type]
        guards += [item.context_expr for item in getattr(outer, "items", ())]
        is_expected = any(last_name(node) == "ValueError" for guard in guards for node in ast.walk(guard))
        if is_expected or getattr(outer, "name", "") == "__array__":
            return True
    is_plain = len(call.args) == len(call.keywords) == 1
    return is_plain and (given := known(context, call.args[0])).library == "numpy" and given.rank > 0


RULE = Rule(
    name="numpy-copy",
    summary="Write `np.asarray` for `np.array(copy=False)`.",
    description="""\
Where `np.asarray` lacks one of the other keywords, the rule writes `copy=None`. A computed flag becomes
`copy=flag or None`, which is `unsafe` while the code may have been written for numpy 2. In such code, a call stays
if it needs no copy, expects the `ValueError`, or stands in `__array__`.""",
    gate=(_COPY.crossing,),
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
