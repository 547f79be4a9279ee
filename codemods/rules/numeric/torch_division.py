"""`/` on integer tensors, which dropped the fraction before torch 1.6."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import adding, operand
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.numeric.arrays import arrays_of
from rl_migrate.codemods.rules.numeric.writing import reaches
from rl_migrate.compat.catalogue.numeric import requiring

_MESSAGE = "Before torch 1.6, the division of integer tensors dropped the fraction."
_TRUNCATE = 'rounding_mode="trunc"'


def check(context: Context) -> Iterator[Proposal]:
    module, crosses = context.module, context.versions.crosses("torch", Version("1.6"))
    if crosses == "no" or not reaches(context, "torch", "1.8"):
        return
    found: list[tuple[ast.AST, tuple[Edit, ...]]] = []
    for node in module.all(ast.BinOp):
        if isinstance(node.op, ast.Div) and _truncated(context, node.left, node.right):
            # In `a / b / c` both divisions start at one place.
            found.append((node.right, _as_method(context, node)))
    for update in module.all(ast.AugAssign):
        is_variable = not isinstance(update.target, ast.Subscript)  # indexing may give a copy
        if isinstance(update.op, ast.Div) and is_variable and _truncated(context, update.target, update.value):
            found.append((update, _in_place(context, update)))
    for method, call in method_calls(module, "div", "div_"):
        operands = call.args if context.names.path(module, method.value) == "torch" else [method.value, *call.args]
        if len(operands) == 2 and not call.keywords and _truncated(context, *operands):
            found.append((call, (adding(module, call, _TRUNCATE),)))
    for at, edits in found:
        hint = "" if crosses == "yes" else " Pass --from torch==VERSION to settle this."
        requires = requiring("torch", "div(rounding_mode=)")
        yield Proposal(at, "unsafe" if hint else "fix", _MESSAGE + hint, Fix(edits), requires=requires)


def _truncated(context: Context, dividend: ast.expr, divisor: ast.expr) -> bool:
    module, arrays = context.module, arrays_of(context)
    return arrays.truncates(arrays.of(module, dividend), arrays.of(module, divisor), dividend)


def _in_place(context: Context, node: ast.AugAssign) -> tuple[Edit, ...]:
    module = context.module
    sign = re.compile(rb"[\s\\]*/=[\s\\]*").search(module.document.code, module.span(node.target)[1])
    assert sign is not None
    return Edit(*sign.span(), ".div_("), Edit(*module.span(node), lambda text: f"{text}, {_TRUNCATE})")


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
    return method, Edit(start, end, lambda text: f"{'(' * is_bare}{text}, {_TRUNCATE})")


RULE = Rule(
    name="torch-division",
    summary="Keep the integer division that `/` did on integer tensors.",
    description="""\
`index / width` on a `LongTensor` now gives fractions, with no error. The rule asks for the old rounding, towards zero.
It is `unsafe` while the code may have been written for torch 1.6 or later, and then passes over the divisions that only
make sense as fractions: of bytes, and of a count.""",
    gate="torch 1.6 lies between the source and the target release",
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
