"""`/` on integer tensors, which dropped the fraction before torch 1.6."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import adding, changing, operand, quoted
from rl_migrate.codemods.rules._shared.numeric.change import Change, may_have_been_a_number
from rl_migrate.codemods.rules._shared.numeric.listed import listed_calls
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import Operation, operands
from rl_migrate.codemods.rules._shared.numeric.operands import arrays_of, is_followed, is_from, known, nearby, possible
from rl_migrate.codemods.rules._shared.numeric.operations import merged
from rl_migrate.codemods.rules._shared.numeric.writing import as_integer, qualified
from rl_migrate.codemods.rules._shared.spelling import rename_attribute
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_DIVISION, _FLOAT, _NUMBER, _FLOOR = (Change(f"torch-division{part}") for part in ("", ".float", ".number", ".floor"))
_RECIPROCAL = Change("torch-division.reciprocal")
_Division = ast.BinOp | ast.AugAssign | ast.Call


def check(context: Context) -> Iterator[Suspect]:
    if _DIVISION.crossed(context) != "no":
        yield from _fractions(context)
    for _, dividend, divisor in _divisions(context) if _RECIPROCAL.crossed(context) != "no" else ():
        if known(context, dividend).library == "python" and _may_be_whole(context, divisor):
            yield _RECIPROCAL.unchecked(context, divisor)
    if _FLOOR.crossed(context) != "no":
        yield from _floors(context)


def _floors(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, _FLOOR.crossed(context) == "yes"
    look = possible if is_followed(context, is_old) else nearby
    nodes: list[Operation] = [*module.all(ast.BinOp), *module.all(ast.AugAssign)]
    for node in (each for each in nodes if isinstance(each.op, ast.FloorDiv)):
        dividend, divisor = operands(node)
        held = merged(look(context, dividend))
        is_tensor = held.library == "torch" and not may_have_been_a_number(context, held.rank)
        if is_old and is_tensor and isinstance(node, ast.BinOp):
            name, needs = qualified(context, "torch.div", node)
            yield _FLOOR.site(divisor, Fix(_as_call(context, node, name), needs.needs))
        elif any(each.may_be("torch") for side in (dividend, divisor) for each in look(context, side)):
            yield _FLOOR.unchecked(context, divisor)
    for call, given in listed_calls(context, _FLOOR):
        if is_old and isinstance(call.func, ast.Attribute) and given and is_from(context, "torch", given[0]):
            rounding = adding(module, call, f"rounding_mode={quoted(module, 'trunc', call)}")
            renamed = rename_attribute(context, call.func, call.func.attr.replace("floor_divide", "div"))
            yield _FLOOR.site(call, Fix((renamed, rounding)))
        else:
            yield _FLOOR.unchecked(context, call)


def _as_call(context: Context, node: ast.BinOp, function: str) -> tuple[Edit, ...]:
    module = context.module
    sign = re.compile(rb"[\s\\]*//").search(module.document.code, module.span(node.left)[1], module.span(node.right)[0])
    assert sign is not None
    rounding = f"rounding_mode={quoted(module, 'trunc', node)}"
    return Edit(*sign.span(), ","), changing(module, node, lambda text: f"{function}({text}, {rounding})")


def _fractions(context: Context) -> Iterator[Suspect]:
    can_round = context.versions.targets["torch"] >= (_DIVISION.row.since or _DIVISION.row.release)
    for node, dividend, divisor in _divisions(context):
        at = divisor if isinstance(node, ast.BinOp) else node  # In `a / b / c` both divisions start at one place.
        is_item = isinstance(node, ast.AugAssign) and isinstance(dividend, ast.Subscript)  # Indexing may give a copy.
        if not _may_be_whole(context, dividend):
            continue
        if not is_item and _truncated(context, dividend, divisor):
            yield (
                _site(context, at, dividend, divisor, _edits(context, node)) if can_round else _DIVISION.site(at, None)
            )
        elif not known(context, divisor).is_float or _FLOAT.crossed(context) != "no":
            yield _DIVISION.unchecked(context, at)


def _may_be_whole(context: Context, node: ast.expr) -> bool:
    return any(array.may_be("torch", "int", "uint8") and not array.learned for array in possible(context, node))


def _divisions(context: Context) -> Iterator[tuple[_Division, ast.expr, ast.expr]]:
    module = context.module
    nodes: list[Operation] = [*module.all(ast.BinOp), *module.all(ast.AugAssign)]
    yield from ((node, *operands(node)) for node in nodes if isinstance(node.op, ast.Div))
    for method, call in method_calls(module, "div", "div_"):
        given = call.args if context.names.path(module, method.value) == "torch" else [method.value, *call.args]
        if len(given) == 2 and not call.keywords:
            yield call, given[0], given[1]


def _site(context: Context, at: ast.AST, dividend: ast.expr, divisor: ast.expr, edits: tuple[Edit, ...]) -> Suspect:
    fix, doubt = Fix(edits), ""
    held = known(context, divisor)
    if held.is_float and held.library != "torch":
        cut = as_integer(context, divisor)
        fix = Fix((*edits, *cut.edits), cut.needs)
    elif (held.dtype is None or held.is_float) and _FLOAT.crossed(context) == "yes":
        name, needs = qualified(context, "torch.as_tensor", at)  # These releases cut a float to an integer first.
        edit = replace(changing(context.module, divisor, f"{name}({{}}).long()".format), layer=1)
        fix = Fix((*edits, edit), needs.needs)
    elif held.dtype is None:
        doubt = _FLOAT.row.message
    if may_have_been_a_number(context, known(context, dividend).rank):
        doubt = _NUMBER.row.message
    crossed = _DIVISION.crossed(context)
    return _DIVISION.site(at, fix, doubt=doubt if crossed == "yes" else "", is_old=crossed)


def _truncated(context: Context, dividend: ast.expr, divisor: ast.expr) -> bool:
    return arrays_of(context).truncates(known(context, dividend), known(context, divisor), dividend)


def _edits(context: Context, node: _Division) -> tuple[Edit, ...]:
    module = context.module
    rounding = f"rounding_mode={quoted(module, 'trunc', node)}"
    if isinstance(node, ast.Call):
        return (adding(module, node, rounding),)
    (left, right), (start, end) = operands(node), module.span(node)
    sign = re.compile(rb"[\s\\]*/=?[\s\\]*").search(module.document.code, module.span(left)[1], module.span(right)[0])
    assert sign is not None
    becomes_call = isinstance(left, ast.BinOp) and isinstance(left.op, ast.Div) and _truncated(context, *operands(left))
    is_bare = module.span(left)[0] == start and operand(left, "") != "" and not becomes_call
    method = Edit(*sign.span(), ")" * is_bare + (".div(" if isinstance(node, ast.BinOp) else ".div_("))
    return method, Edit(start, end, lambda text: f"{'(' * is_bare}{text}, {rounding})")


RULE = Rule(
    name="torch-division",
    summary="Keep the integer division that `/` did on integer tensors.",
    description="""\
`index / width` on a `LongTensor` now gives fractions, with no error. The rule asks for the old rounding, towards zero.
It is `unsafe` while the code may have been written for torch 1.6 or later, and then passes over the divisions that only
make sense as fractions: of bytes, and of a count. It is also `unsafe` for a single value before torch 0.4. A divisor
of unknown type is cut to an integer, as it was before torch 1.3; for a later source, that fix is `unsafe`.

`//` and `floor_divide` rounded towards zero before torch 1.13. In code that is known to be older they become
`torch.div(..., rounding_mode="trunc")`, and elsewhere they are unchecked.""",
    gate=(_DIVISION.crossing, _FLOOR.crossing),
    example=Example(
        before="""\
import torch

row = torch.rand(9).argmax() / 3
""",
        after="""\
import torch

row = torch.rand(9).argmax().div(3, rounding_mode="trunc")
""",
        source=("torch==1.1",),
    ),
    check=check,
    needs_any=("torch",),
)
