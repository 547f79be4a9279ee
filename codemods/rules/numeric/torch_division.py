"""`/` on integer tensors, which dropped the fraction before torch 1.6."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule
from rl_migrate.codemods.rules.numeric.arrays import arrays_of
from rl_migrate.codemods.rules.numeric.writing import adding, method_calls, operand, reaches

_MESSAGE = "Before torch 1.6, the division of integer tensors dropped the fraction."
_TRUNCATE = 'rounding_mode="trunc"'


def check(context: Context) -> Iterator[Proposal]:
    module, crosses = context.module, context.versions.crosses("torch", Version("1.6"))
    if crosses == "no" or not reaches(context, "torch", "1.8"):
        return
    found: list[tuple[ast.AST, ast.expr, tuple[Edit, ...]]] = []
    for node in module.all(ast.BinOp):
        if isinstance(node.op, ast.Div) and _truncated(context, node.left, node.right):
            found.append((node, node.left, _as_method(context, node)))
    for method, call in method_calls(module, "div", "div_"):
        operands = call.args if context.names.path(module, method.value) == "torch" else [method.value, *call.args]
        if len(operands) == 2 and not call.keywords and _truncated(context, *operands):
            found.append((call, operands[0], (adding(module, call, _TRUNCATE),)))
    for at, dividend, edits in found:
        if crosses == "yes":
            yield Proposal(at, "fix", _MESSAGE, Fix(edits))
        elif not _is_fraction(context, dividend):
            yield Proposal(at, "unsafe", f"{_MESSAGE} Pass --from torch==VERSION to settle this.", Fix(edits))


def _truncated(context: Context, dividend: ast.expr, divisor: ast.expr) -> bool:
    module, arrays = context.module, arrays_of(context)
    left = arrays.of(module, dividend)
    if left.library != "torch" or left.dtype not in ("int", "uint8"):
        return False
    # Old releases had no type promotion: whatever divided an integer tensor counted as an integer.
    return arrays.of(module, divisor).dtype not in ("float32", "float64")


def _is_fraction(context: Context, dividend: ast.expr) -> bool:
    """`pixels / 255` and `hits.sum() / n` would have been 0, so such code was written for true division."""
    is_count = isinstance(dividend, ast.Call) and getattr(dividend.func, "attr", "") == "sum"
    return is_count or arrays_of(context).of(context.module, dividend).dtype == "uint8"


def _as_method(context: Context, node: ast.BinOp) -> tuple[Edit, ...]:
    module, code = context.module, context.module.document.code
    (start, end), left_end, right_start = module.span(node), module.span(node.left)[1], module.span(node.right)[0]
    slash = re.compile(rb"[\s\\]*/[\s\\]*").search(code, left_end, right_start)
    assert slash is not None
    is_bare = module.span(node.left)[0] == start and operand(node.left, "") != ""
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
