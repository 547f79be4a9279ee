"""Arguments that numpy used to convert, and now refuses."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, has_stars
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, dropping
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.iterables import kinds_of
from rl_migrate.codemods.rules._shared.numeric.suspects import Change
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, passed_to, qualified, reaches
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, replacing
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect

_STACKS = [f"numpy.{name}" for name in ("stack", "vstack", "hstack", "dstack", "column_stack", "row_stack")]


def check(context: Context) -> Iterator[Proposal | Suspect]:
    if reaches(context, "numpy", "1.18"):
        yield from _float_counts(context)
    if reaches(context, "numpy", "1.25"):
        yield from _stacks(context)
    if reaches(context, "numpy", "2.3"):
        yield from _binary_strings(context)
    if reaches(context, "numpy", "2.4"):
        yield from _sums(context)


def _stacks(context: Context) -> Iterator[Proposal | Suspect]:
    for call in library_calls(context, *_STACKS):
        given = argument(call, 0, "arrays", "tup")
        if given is None or isinstance(given, ast.Starred):
            continue
        kinds, message = kinds_of(context, given), "Since numpy 1.25, the arrays to stack must be a list or a tuple."
        if kinds - {"sequence", "unknown"}:
            yield Proposal(given, "fix", message, _listed(context, call, given))
        elif "unknown" in kinds:
            yield Change(context, "numpy", "1.25").unproved(given, message, _listed(context, call, given))


def _listed(context: Context, call: ast.Call, given: ast.expr) -> Fix:
    if not isinstance(given, ast.GeneratorExp):
        return passed_to(context, given, "list")
    # The only argument's parentheses are those of the call.
    form = "([{}])" if context.module.span(given)[1] == context.module.span(call)[1] else "[{}]"
    return Fix((changing(context.module, given, lambda text: form.format(text[1:-1])),))


def _sums(context: Context) -> Iterator[Proposal | Suspect]:
    for call in library_calls(context, "numpy.sum"):
        kinds = kinds_of(context, call.args[0]) if len(call.args) == 1 and not call.keywords else set()
        message = "Since numpy 2.4, np.sum refuses a generator; it used Python's sum."
        if kinds == {"generator"}:
            name, needs = qualified(context, "builtins.sum", call)
            fix = Fix((replacing(context, call.func, name),), needs.needs)
            yield Proposal(call, "fix", message, fix)
        elif kinds & {"generator", "unknown"}:
            yield Change(context, "numpy", "2.4").unchecked(call, message)


def _binary_strings(context: Context) -> Iterator[Proposal]:
    for call in library_calls(context, "numpy.fromstring"):
        separator = argument(call, 3, "sep")
        if has_stars(call) or (separator and string_of(separator) != ""):
            continue
        message = "Since numpy 2.3, np.fromstring reads only text. np.frombuffer(...).copy() reads bytes as it did."
        if len(call.args) not in (1, 2, 3) or not isinstance(call.func, ast.Attribute):
            yield Proposal(call, "manual", message)
        elif _may_be_text(context, call.args[0]):
            yield Proposal(call, "manual", f"{message} A str needs .encode() first.")
        else:
            copied = replace(changing(context.module, call, lambda text: f"{text}.copy()"), layer=1)
            edits = [dropping(context.module, call, "sep")] if separator else []
            edits += [rename_attribute(context, call.func, "frombuffer"), copied]
            yield Proposal(call, "fix", message, Fix(tuple(edits)))


def _may_be_text(context: Context, node: ast.expr) -> bool:
    made = [each.node for each in context.graph.known_origins(context.module, node)]
    return any(
        isinstance(each, ast.JoinedStr)
        or string_of(each) is not None
        or last_name(getattr(each, "func", each)) in ("str", "decode", "format")
        for each in made
    )


def _float_counts(context: Context) -> Iterator[Proposal | Suspect]:
    for call in library_calls(context, "numpy.linspace"):
        count = argument(call, 2, "num")
        if count is None or isinstance(count, ast.Starred):
            continue
        dtype = arrays_of(context).of(context.module, count).dtype
        message = "Since numpy 1.18, the number of points must be an integer."
        if dtype == "float64":
            yield Proposal(count, "fix", message, passed_to(context, count, "int"))
        elif dtype is None:
            yield Change(context, "numpy", "1.18").unproved(count, message, passed_to(context, count, "int"))


RULE = Rule(
    name="numpy-arguments",
    summary="Pass what numpy no longer converts: a list to `np.stack`, an integer to `np.linspace`.",
    description="""\
`np.stack` and its kin get a list in place of a generator, a `map` or a dict's values. `np.sum` of a generator becomes
Python's `sum`, which is what it called. `np.fromstring` of bytes becomes `np.frombuffer(...).copy()`.

In code that is known to be older than the change, an unknown value gets `list()` or `int()` too, which does no harm.

It applies where the target numpy refuses the argument.""",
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
