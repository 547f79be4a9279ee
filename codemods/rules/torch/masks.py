"""Comparisons gave bytes before torch 1.2, and give bools now."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import argument, literal, method_calls
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, followed_by
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import only_selects
from rl_migrate.codemods.rules._shared.numeric.operations import Dtype
from rl_migrate.codemods.rules._shared.numeric.suspects import Change
from rl_migrate.codemods.rules._shared.numeric.writing import is_defined, reaches
from rl_migrate.codemods.rules.base import Answer, Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Target
from rl_migrate.compat.catalogue.numeric import requiring

_TAKES_MASK = [f"masked_{name}" for name in ("fill", "fill_", "select", "scatter", "scatter_")]
_GIVE_MASKS = ("bool", "eq", "ne", "lt", "le", "gt", "ge", "isnan", "isinf", "isfinite", "BoolTensor")
_BOOLS = "Since torch 1.2, a comparison gives bools"
_HAS_BOOL = requiring("torch", "bool()")


def check(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    crosses = context.versions.crosses("torch", Version("1.2"))
    change = Change(context, "torch", "1.2", crosses == "yes" or "torch" in module.document.words)
    for node in module.all(ast.BinOp):
        proposals = list(_arithmetic(context, node, crosses)) if change.is_followed else []
        yield from proposals
        if not proposals and crosses != "no" and isinstance(node.op, ast.Sub | ast.Add):
            has_masks = any if isinstance(node.op, ast.Sub) else all
            if has_masks(_may_hold(change, "bool", each) for each in (node.left, node.right)):
                yield change.unchecked(node, f"{_BOOLS}, which do not add up or subtract as bytes did.")
    for unary in module.all(ast.UnaryOp) if crosses != "no" else ():
        if isinstance(unary.op, ast.Invert):
            message = "Since torch 1.2, ~ flips all the bits of a byte mask. It must be a bool mask."
            fix = _converted(context, unary.operand, "bool")
            if _holds(context, "uint8", unary.operand):
                yield Suspect(unary, "yes", message, fix, is_old=crosses, requires=_HAS_BOOL)
            elif _may_hold(change, "uint8", unary.operand):
                yield change.unchecked(unary, message, fix)
    if reaches(context, "torch", "2.1"):
        yield from _selections(context, crosses != "no")
    yield from _numbers(context)


def _arithmetic(context: Context, node: ast.BinOp, crosses: Answer) -> Iterator[Proposal]:
    if isinstance(node.op, ast.Sub) and (crosses != "no" or _compares_nearby(context, node)):
        yield from _difference(context, node)
    elif isinstance(node.op, ast.Add) and crosses == "yes" and _adds_masks(context, node):
        message = f"{_BOOLS}, whose sum is their `or`. Bytes add up as they did."
        yield Proposal(node, "fix", message, _converted(context, node.left, "byte"))


def _may_hold(change: Change, dtype: Dtype, node: ast.expr) -> bool:
    return any(each.may_be("torch", dtype) and not each.learned for each in change.operand(node))


def _adds_masks(context: Context, node: ast.BinOp) -> bool:
    return _holds(context, "bool", node.left, node.right) and not only_selects(context.module, node)


def _selections(context: Context, may_be_old: bool) -> Iterator[Proposal | Suspect]:
    module = context.module
    masks = [
        (method.attr, argument(call, int(context.names.path(module, method.value) == "torch"), "mask"))
        for method, call in method_calls(module, *_TAKES_MASK)
    ]
    stores = (each for each in module.all(ast.Subscript) if may_be_old and isinstance(each.ctx, ast.Store))
    masks += [("An assignment", each.slice) for each in stores if _is_computed(context, each.slice, ast.Add, ast.Sub)]
    for taker, mask in masks:
        if mask is None or isinstance(mask, ast.Starred):
            continue
        message, fix = f"{taker} no longer takes a byte mask.", _converted(context, mask, "bool")
        if _holds(context, "uint8", mask):
            yield Proposal(mask, "fix", message, fix, requires=_HAS_BOOL)
        elif taker in _TAKES_MASK and _may_hold(change := Change(context, "torch", "2.1"), "uint8", mask):
            yield change.unproved(mask, message, None if is_defined(context, taker) else fix, _HAS_BOOL)


def _numbers(context: Context) -> Iterator[Proposal]:
    """The readers of `1 - mask` that tell a bool from a byte."""
    for method, _ in method_calls(context.module, "argmax", "argmin", "item", "numpy", "tolist"):
        mask = method.value
        while (
            isinstance(mask, ast.Call) and isinstance(mask.func, ast.Attribute) and mask.func.attr in ("cpu", "detach")
        ):
            mask = mask.func.value
        if _is_computed(context, mask, ast.Sub) and _holds(context, "bool", mask):
            message = f"{_BOOLS}, and {method.attr} needs bytes to do what it did."
            yield Proposal(method, "fix", message, _converted(context, mask, "byte"))


def _is_computed(context: Context, node: ast.expr, *operators: type[ast.operator]) -> bool:
    return any(isinstance(each, ast.BinOp) and isinstance(each.op, operators) for each in _nearby(context, node))


def _converted(context: Context, node: ast.expr, method: str) -> Fix:
    """After the edit that turns the same node into `~mask`."""
    return Fix(tuple(replace(each, layer=1) for each in followed_by(context.module, node, f".{method}()").edits))


def _nearby(context: Context, node: ast.expr) -> list[ast.expr]:
    """The expression, and what was assigned to it if it is a variable."""
    module = context.module
    bindings = context.names.bindings(module, node) if isinstance(node, ast.Name) else ()
    bound = (module.parent(each.node) for each in bindings if each)
    return [node, *(each.value for each in bound if isinstance(each, ast.Assign))]


def _compares_nearby(context: Context, node: ast.BinOp) -> bool:
    """On the source release the line failed already, so a mask from further away is not worth the search."""
    operands = [*_nearby(context, node.left), *_nearby(context, node.right)]
    return any(
        isinstance(each, ast.Compare) or last_name(getattr(each, "func", each)) in _GIVE_MASKS for each in operands
    )


def _holds(context: Context, dtype: str, *nodes: ast.expr) -> bool:
    found = (arrays_of(context).of(context.module, each) for each in nodes)
    return all(each.library == "torch" and each.dtype == dtype for each in found)


def _difference(context: Context, node: ast.BinOp) -> Iterator[Proposal]:
    module = context.module
    if literal(node.left) == 1 and _holds(context, "bool", node.right):
        edit = changing(module, node, lambda text: _inverted(node, text))
        yield Proposal(node, "fix", f"{_BOOLS}, which cannot be subtracted. ~ inverts them.", Fix((edit,)))
    elif masks := [each for each in (node.left, node.right) if _holds(context, "bool", each)]:
        fix = Fix.joined(_converted(context, each, "byte") for each in masks)
        yield Proposal(node, "fix", f"{_BOOLS}, which cannot be subtracted. Bytes can.", fix)


def _inverted(node: ast.BinOp, text: str) -> str:
    mask = text.partition("-")[2].lstrip(" \t\r\n\\")
    return f"~({mask})" if isinstance(node.right, ast.BinOp) and not isinstance(node.right.op, _LOOSER) else f"~{mask}"


_LOOSER = (ast.Add, ast.Sub, ast.BitAnd, ast.BitOr, ast.BitXor)
"""After a minus, these stand in parentheses already."""

RULE = Rule(
    name="torch-masks",
    summary="Follow the change from byte masks to bool masks.",
    description="""\
`1 - (a > b)` becomes `~(a > b)`, and other arithmetic on comparisons gets `.byte()`. A `ByteTensor` that is given to
`masked_fill`, `masked_select` or `masked_scatter` gets `.bool()`. So does one under `~`, which now gives 254 and 255;
that is `unsafe` while the code may have been written for torch 1.2 or later.

What reads such a result follows it: a sum that is then used as a mask gets `.bool()`, and `1 - mask` gets `.byte()`
before `argmax`, `item`, `numpy` and `tolist`. Reading through a byte mask only warns, and is left alone.

In code older than torch 2.1, a mask of unknown dtype gets `.bool()` too, which leaves a bool mask as it is.""",
    gate=(Target("torch", "1.2"),),
    example=Example(
        before="""\
import torch

values = torch.rand(2)
alive = 1 - (values > 0.5)
values.masked_fill_(torch.ByteTensor([0, 1]), 0)
""",
        after="""\
import torch

values = torch.rand(2)
alive = ~(values > 0.5)
values.masked_fill_(torch.ByteTensor([0, 1]).bool(), 0)
""",
    ),
    check=check,
    needs_any=("torch",),
)
