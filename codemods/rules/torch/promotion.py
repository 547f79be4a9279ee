"""The dtypes that tensors took from Python's and numpy's numbers."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from rl_migrate.codemods.analysis.calls import argument, has_stars, keyword_of, literal
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding, changing, followed_by
from rl_migrate.codemods.rules._shared.numeric.change import Change, may_have_been_a_number
from rl_migrate.codemods.rules._shared.numeric.listed import listed_calls
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import Operation, is_scalar, operands
from rl_migrate.codemods.rules._shared.numeric.operands import affordable, held_in, is_followed, known, possible
from rl_migrate.codemods.rules._shared.numeric.operations import Array, merged
from rl_migrate.codemods.rules._shared.numeric.writing import as_integer, passed_to, qualified
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_ARITHMETIC, _POWER, _COMPARISON, _CLAMP, _FULL, _DOUBLES = (
    Change(f"torch-promotion{part}") for part in ("", ".power", ".comparison", ".clamp", ".full", ".doubles")
)
_MASKS = Change("torch-masks")
_OPERATORS = (ast.Add, ast.Sub, ast.Mult)
_ORDERS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_WHOLE: Final = ("int", "uint8", "bool")


def check(context: Context) -> Iterator[Suspect]:
    for change, one, other in _pairs(context):
        for tensor, number in ((one, other), (other, one)):
            yield from _cut(context, change, tensor, number)
    for change, site_at in ((_FULL, _filled), (_DOUBLES, _of_doubles)):
        for call, _ in listed_calls(context, change) if change.crossed(context) != "no" else ():
            if not has_stars(call) and not keyword_of(call, "dtype") and not keyword_of(call, "out"):
                yield from site_at(context, call)


def _pairs(context: Context) -> Iterator[tuple[Change, ast.expr, ast.expr]]:
    module = context.module
    nodes: list[Operation] = [*module.all(ast.BinOp), *module.all(ast.AugAssign)]
    for change, kinds in ((_ARITHMETIC, _OPERATORS), (_POWER, (ast.Pow,))):
        if change.crossed(context) != "no":
            yield from ((change, *operands(node)) for node in nodes if isinstance(node.op, kinds))
    for node in module.all(ast.Compare) if _COMPARISON.crossed(context) != "no" else ():
        if len(node.ops) == 1 and isinstance(node.ops[0], _ORDERS):
            yield _COMPARISON, node.left, node.comparators[0]
    for change in (_ARITHMETIC, _POWER, _CLAMP):
        for call, given in listed_calls(context, change) if change.crossed(context) != "no" else ():
            others = [*given[1:], *(each.value for each in call.keywords if each.arg in ("min", "max"))]
            yield from ((change, given[0], each) for each in others if given and not has_stars(call))


def _cut(context: Context, change: Change, tensor: ast.expr, number: ast.expr) -> Iterator[Suspect]:
    """A float beside a tensor of integers lost its fraction."""
    is_old = change.crossed(context) == "yes"
    # Beside an unknown value, only a written float makes the site suspect in code of unknown age.
    if isinstance(getattr(number, "ctx", None), ast.Store) or not (is_old or isinstance(literal(number), float)):
        return
    look = possible if is_old else affordable
    held, numbers = look(context, tensor), look(context, number)
    if not any(each.may_be("torch", *_WHOLE) and not each.learned for each in held):
        return
    whole, fraction = merged(held), merged(numbers)
    is_whole = whole.dtype in ("int", "uint8") or (whole.dtype == "bool" and _MASKS.crossed(context) == "yes")
    is_whole = is_whole and whole.library == "torch" and not may_have_been_a_number(context, whole.rank)
    if is_old and is_whole and fraction.is_float and fraction.has_rank(0):
        is_tensor = fraction.library == "torch"
        fix = followed_by(context.module, number, ".long()") if is_tensor else as_integer(context, number)
        yield replace(change.site(number, fix, "Use .float() on the tensor if the fraction was meant."), differs=True)
    elif _is_likely(context, held, numbers):
        yield change.unchecked(context, number)


def _is_likely(context: Context, tensors: frozenset[Array], numbers: frozenset[Array]) -> bool:
    """One side must be known, since two unknown values are mostly plain numbers."""
    floats = [each for each in numbers if each.dtype not in _WHOLE and each.library != "other" and not each.rank]
    is_tensor = any(each.library == "torch" for each in tensors)
    return any(is_tensor or (each.is_float and "torch" in context.module.document.words) for each in floats)


def _filled(context: Context, call: ast.Call) -> Iterator[Suspect]:
    value = argument(call, 1, "fill_value")
    if value is None or known(context, value).is_float:
        return
    if _FULL.crossed(context) != "yes":
        yield _FULL.unchecked(context, value)
    elif type(number := literal(value)) is int:
        yield _FULL.site(value, Fix((changing(context.module, value, f"{number}.0".format),)))
    else:
        yield _FULL.site(value, passed_to(context, value, "float"))


def _of_doubles(context: Context, call: ast.Call) -> Iterator[Suspect]:
    if len(call.args) != 1:
        return
    if not is_followed(context, _DOUBLES.crossed(context) == "yes"):
        yield _DOUBLES.unchecked(context, call)
        return
    parts = held_in(context, call.args[0]) or list(possible(context, call.args[0]))
    doubles = [each for each in parts if is_scalar(each, "float64")]
    if doubles and _DOUBLES.crossed(context) == "yes" and all(each.has_rank(0) and each.dtype for each in parts):
        name, needs = qualified(context, "torch.float32", call)
        yield _DOUBLES.site(call, Fix((adding(context.module, call, f"dtype={name}"),), needs.needs))
    elif any(each.may_be("numpy", "float64") and not each.rank for each in parts):
        yield _DOUBLES.unchecked(context, call)


RULE = Rule(
    name="torch-promotion",
    summary="Keep the dtypes that tensors took from plain numbers before torch had type promotion.",
    description="""\
Beside a tensor of integers, a float was cut to an integer: `steps * 2.0` stayed a `LongTensor`, and `mask * 0.5` was
zero. The rule writes that cut, and shows its message, since the fraction may have been meant. `torch.full` of an
integer gave floats, so the value becomes a float. `torch.tensor` of numpy's `float64` scalars gave `float32`, so it
gets that dtype.

Code that may be newer than the change, and a value whose dtype only a run shows, give an unchecked site.""",
    gate=(_ARITHMETIC.target,),
    example=Example(
        before="""\
import torch

labels = torch.full((4,), 1)
""",
        after="""\
import torch

labels = torch.full((4,), 1.0)
""",
        source=("torch==1.4",),
    ),
    check=check,
    needs_any=("torch",),
)
