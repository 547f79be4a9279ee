"""Arguments that numpy used to convert, and now refuses."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, has_stars
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, dropping
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.iterables import kinds_of
from rl_migrate.codemods.rules._shared.numeric.operands import known
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, passed_to, qualified
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, replacing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_COUNT, _STACK, _BYTES, _SUM = (Change(f"numpy-arguments.{part}") for part in ("count", "stack", "bytes", "sum"))
_STACKS = [f"numpy.{name}" for name in ("stack", "vstack", "hstack", "dstack", "column_stack", "row_stack")]


def check(context: Context) -> Iterator[Suspect]:
    for change, paths, site_at in (
        (_COUNT, ["numpy.linspace"], _count),
        (_STACK, _STACKS, _stack),
        (_BYTES, ["numpy.fromstring"], _bytes),
        (_SUM, ["numpy.sum"], _sum),
    ):
        if change.is_reached(context):
            yield from filter(None, (site_at(context, call) for call in library_calls(context, *paths)))


def _count(context: Context, call: ast.Call) -> Suspect | None:
    count = argument(call, 2, "num")
    if count is None or isinstance(count, ast.Starred):
        return None
    dtype, fix = known(context, count).dtype, passed_to(context, count, "int")
    if dtype is None:
        return _COUNT.unproved(context, count, fix)
    return _COUNT.site(count, fix) if dtype == "float64" else None


def _stack(context: Context, call: ast.Call) -> Suspect | None:
    given = argument(call, 0, "arrays", "tup")
    if given is None or isinstance(given, ast.Starred) or not (kinds := kinds_of(context, given) - {"sequence"}):
        return None
    fix = passed_to(context, given, "list")
    if isinstance(given, ast.GeneratorExp):  # The only argument's parentheses are those of the call.
        form = "([{}])" if context.module.span(given)[1] == context.module.span(call)[1] else "[{}]"
        fix = Fix((changing(context.module, given, lambda text: form.format(text[1:-1])),))
    return _STACK.unproved(context, given, fix) if kinds == {"unknown"} else _STACK.site(given, fix)


def _bytes(context: Context, call: ast.Call) -> Suspect | None:
    module, separator = context.module, argument(call, 3, "sep")
    if has_stars(call) or (separator and string_of(separator) != ""):
        return None
    if len(call.args) not in (1, 2, 3) or not isinstance(call.func, ast.Attribute):
        return _BYTES.site(call, None)
    if any(_makes_text(origin.node) for origin in context.graph.known_origins(module, call.args[0])):
        return _BYTES.site(call, None, "A str needs .encode() first.")
    copied = replace(changing(module, call, "{}.copy()".format), layer=1)
    edits = [dropping(module, call, "sep")] if separator else []
    edits += [rename_attribute(context, call.func, "frombuffer"), copied]
    return _BYTES.site(call, Fix(tuple(edits)))


def _makes_text(node: ast.AST) -> bool:
    is_written = isinstance(node, ast.JoinedStr) or string_of(node) is not None
    return is_written or last_name(getattr(node, "func", node)) in ("str", "decode", "format")


def _sum(context: Context, call: ast.Call) -> Suspect | None:
    kinds = kinds_of(context, call.args[0]) if len(call.args) == 1 and not call.keywords else set()
    if kinds == {"generator"}:
        name, needs = qualified(context, "builtins.sum", call)
        return _SUM.site(call, Fix((replacing(context, call.func, name),), needs.needs))
    if "generator" in kinds:
        return _SUM.site(call, None, doubt="On some paths this is no generator.")
    return _SUM.unchecked(context, call) if "unknown" in kinds else None


RULE = Rule(
    name="numpy-arguments",
    summary="Pass what numpy no longer converts: a list to `np.stack`, an integer to `np.linspace`.",
    description="""\
`np.stack` and its kin get a list in place of a generator, a `map` or a dict's values. `np.sum` of a generator becomes
Python's `sum`, which is what it called. `np.fromstring` of bytes becomes `np.frombuffer(...).copy()`.

In code that is known to be older than the change, an unknown value gets `list()` or `int()` too, harmlessly.""",
    gate=(_COUNT.target,),
    example=Example(
        before="""\
import numpy as np

frames = np.stack(np.full(2, step) for step in range(4))
""",
        after="""\
import numpy as np

frames = np.stack([np.full(2, step) for step in range(4)])
""",
    ),
    check=check,
    needs_any=("numpy",),
)
