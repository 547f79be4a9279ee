"""`/` on integer tensors, which dropped the fraction before torch 1.6."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import adding, changing, operand, quoted
from rl_migrate.codemods.rules._shared.numeric.age import has_merged_variables
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.suspects import Change
from rl_migrate.codemods.rules._shared.numeric.writing import qualified, reaches
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses
from rl_migrate.compat.catalogue.numeric import requiring

_Edits = Callable[[], tuple[Edit, ...]]
_MESSAGE = "Before torch 1.6, the division of integer tensors dropped the fraction."


def check(context: Context) -> Iterator[Proposal | Suspect]:
    module, change = context.module, Change(context, "torch", "1.6")
    for at, operands, edits in _divisions(context) if reaches(context, "torch", "1.8") else ():
        if edits and _truncated(context, *operands):
            yield _proposal(context, at, operands, Fix(edits()))
            continue
        is_whole = any(
            each.may_be("torch", "int", "uint8") and not each.learned for each in change.operand(operands[0])
        )
        if is_whole and arrays_of(context).of(module, operands[1]).dtype not in ("float32", "float64"):
            yield change.unchecked(at, _MESSAGE)


def _divisions(context: Context) -> Iterator[tuple[ast.AST, Sequence[ast.expr], _Edits | None]]:
    module = context.module
    for node in module.all(ast.BinOp):
        if isinstance(node.op, ast.Div):  # In `a / b / c` both divisions start at one place.
            yield node.right, (node.left, node.right), partial(_as_method, context, node)
    for update in module.all(ast.AugAssign):
        if isinstance(update.op, ast.Div):
            is_variable = not isinstance(update.target, ast.Subscript)  # indexing may give a copy
            yield update, (update.target, update.value), partial(_in_place, context, update) if is_variable else None
    for method, call in method_calls(module, "div", "div_"):
        operands = call.args if context.names.path(module, method.value) == "torch" else [method.value, *call.args]
        if len(operands) == 2 and not call.keywords:
            yield call, operands, partial(_with_keyword, context, call)


def _with_keyword(context: Context, call: ast.Call) -> tuple[Edit, ...]:
    return (adding(context.module, call, _rounding(context, call)),)


def _proposal(context: Context, at: ast.AST, operands: Sequence[ast.expr], fix: Fix) -> Proposal:
    crosses = partial(context.versions.crosses, "torch")
    dividend, divisor = (arrays_of(context).of(context.module, each) for each in operands)
    doubt = ""
    if crosses(Version("1.6")) != "yes":
        doubt = " Pass --from torch==VERSION to settle this."
    elif not dividend.rank and crosses(Version("0.4")) != "no" and not has_merged_variables(context):
        doubt = " But before torch 0.4, a sum or an element of a plain tensor was a Python number."
    elif divisor.dtype is None and crosses(Version("1.3")) != "yes":
        doubt = " But since torch 1.3, it kept the fraction if the divisor was a float."
    if divisor.dtype is None and crosses(Version("1.3")) == "yes":
        # These releases cut a float to an integer first.
        name, needs = qualified(context, "torch.as_tensor", at)
        cut = replace(changing(context.module, operands[1], f"{name}({{}}).long()".format), layer=1)
        fix = Fix((*fix.edits, cut), needs.needs)
    requires = requiring("torch", "div(rounding_mode=)")
    return Proposal(at, "unsafe" if doubt else "fix", _MESSAGE + doubt, fix, requires=requires)


def _rounding(context: Context, at: ast.AST) -> str:
    return f"rounding_mode={quoted(context.module, 'trunc', at)}"


def _truncated(context: Context, dividend: ast.expr, divisor: ast.expr) -> bool:
    module, arrays = context.module, arrays_of(context)
    return arrays.truncates(arrays.of(module, dividend), arrays.of(module, divisor), dividend)


def _in_place(context: Context, node: ast.AugAssign) -> tuple[Edit, ...]:
    module = context.module
    sign = re.compile(rb"[\s\\]*/=[\s\\]*").search(module.document.code, module.span(node.target)[1])
    assert sign is not None
    return Edit(*sign.span(), ".div_("), Edit(*module.span(node), lambda text: f"{text}, {_rounding(context, node)})")


def _as_method(context: Context, node: ast.BinOp) -> tuple[Edit, ...]:
    module, code = context.module, context.module.document.code
    (start, end), left_end, right_start = module.span(node), module.span(node.left)[1], module.span(node.right)[0]
    slash = re.compile(rb"[\s\\]*/[\s\\]*").search(code, left_end, right_start)
    assert slash is not None
    left = node.left
    becomes_call = (
        isinstance(left, ast.BinOp) and isinstance(left.op, ast.Div) and _truncated(context, left.left, left.right)
    )
    is_bare = module.span(left)[0] == start and operand(left, "") != "" and not becomes_call
    method = Edit(*slash.span(), ").div(" if is_bare else ".div(")
    return method, Edit(start, end, lambda text: f"{'(' * is_bare}{text}, {_rounding(context, node)})")


RULE = Rule(
    name="torch-division",
    summary="Keep the integer division that `/` did on integer tensors.",
    description="""\
`index / width` on a `LongTensor` now gives fractions, with no error. The rule asks for the old rounding, towards zero.
It is `unsafe` while the code may have been written for torch 1.6 or later, and then passes over the divisions that only
make sense as fractions: of bytes, and of a count. It is also `unsafe` for a single value before torch 0.4. A divisor
of unknown type is cut to an integer, as it was before torch 1.3; for a later source, that fix is `unsafe`.""",
    gate=(Crosses("torch", "1.6"),),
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
