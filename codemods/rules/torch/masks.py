"""Comparisons gave bytes before torch 1.2, and give bools now."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, literal, method_calls
from rl_migrate.codemods.analysis.module import last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.lineage import spellings
from rl_migrate.codemods.rules._shared.numeric.mask_indices import converted, numbers_for_masks, stores
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import only_selects
from rl_migrate.codemods.rules._shared.numeric.operands import Look, is_followed, nearby, possible
from rl_migrate.codemods.rules._shared.numeric.operations import NAMES, Array, holds
from rl_migrate.codemods.rules._shared.numeric.writing import defines
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.compat.catalogue.numeric import Dtype

_BOOLS, _INVERSION, _SELECTION = (Change(f"torch-masks{part}") for part in ("", ".inversion", ".selection"))
_TAKES_MASK = [f"masked_{name}" for name in ("fill", "fill_", "select", "scatter", "scatter_")]
_GIVE_MASKS = {*NAMES.comparisons, "bool", "BoolTensor"}
_LOOSER = (ast.Add, ast.Sub, ast.BitAnd, ast.BitOr, ast.BitXor)
"""After a minus, these stand in parentheses already."""


def check(context: Context) -> Iterator[Suspect]:
    module, crossed = context.module, _BOOLS.crossed(context)
    look = possible if is_followed(context, crossed == "yes" or "torch" in module.document.words) else nearby
    for node in module.all(ast.BinOp):
        # Where the source release refused the line already, a mask from far away is not worth the search.
        if isinstance(node.op, ast.Sub) and (crossed != "no" or _compares_nearby(context, node)):
            sides = {side: look(context, side) for side in (node.left, node.right)}
            if masks := [side for side, held in sides.items() if holds(held, "torch", "bool")]:
                yield _difference(context, node, masks)
            elif any(_may_hold("bool", held) for held in sides.values()):
                yield _BOOLS.unchecked(context, node)
        elif isinstance(node.op, ast.Add) and crossed != "no":
            both = [look(context, node.left), look(context, node.right)]
            if (
                crossed == "yes"
                and all(holds(held, "torch", "bool") for held in both)
                and not only_selects(module, node)
            ):
                yield _BOOLS.site(node, converted(context, node.left, "byte"), "Their sum is their `or`.")
            elif all(_may_hold("bool", held) for held in both):
                yield _BOOLS.unchecked(context, node)
    for unary in module.all(ast.UnaryOp) if crossed != "no" else ():
        if isinstance(unary.op, ast.Invert) and _may_hold("uint8", held := possible(context, unary.operand)):
            fix, is_proved = converted(context, unary.operand, "bool"), holds(held, "torch", "uint8")
            yield (
                _INVERSION.site(unary, fix, is_old=crossed) if is_proved else _INVERSION.unchecked(context, unary, fix)
            )
    if _SELECTION.is_reached(context):
        yield from _selections(context)
    yield from stores(context)
    yield from numbers_for_masks(context)
    yield from _numbers(context)
    if crossed != "no":
        yield from _counts(context, look, crossed == "yes")


def _may_hold(dtype: Dtype, held: frozenset[Array]) -> bool:
    return any(array.may_be("torch", dtype) and not array.learned for array in held)


def _difference(context: Context, node: ast.BinOp, masks: list[ast.expr]) -> Suspect:
    if literal(node.left) != 1:
        fix = Fix.joined(converted(context, mask, "byte") for mask in masks)
        return _BOOLS.site(node, fix, "Only bytes can be subtracted.")
    form = "~({})" if isinstance(node.right, ast.BinOp) and not isinstance(node.right.op, _LOOSER) else "~{}"
    edit = changing(context.module, node, lambda text: form.format(text.partition("-")[2].lstrip(" \t\r\n\\")))
    return _BOOLS.site(node, Fix((edit,)), "They cannot be subtracted; ~ inverts them.")


def _selections(context: Context) -> Iterator[Suspect]:
    module = context.module
    for method, call in method_calls(module, *_TAKES_MASK):
        mask = argument(call, int(context.names.path(module, method.value) == "torch"), "mask")
        if mask is None or isinstance(mask, ast.Starred):
            continue
        if holds(held := possible(context, mask), "torch", "uint8"):
            yield _SELECTION.site(mask, converted(context, mask, "bool"))
        elif _may_hold("uint8", held):
            tolerant = None if defines(context.names, method.attr) else converted(context, mask, "bool")
            yield _SELECTION.unproved(context, mask, tolerant)


def _numbers(context: Context) -> Iterator[Suspect]:
    """The readers of `1 - mask` that tell a bool from a byte."""
    for method, _ in method_calls(context.module, "argmax", "argmin", "item", "numpy", "tolist"):
        mask = method.value
        while isinstance(mask, ast.Call) and getattr(mask.func, "attr", "") in ("cpu", "detach"):
            mask = vars(mask.func)["value"]
        if _is_computed(context, mask, ast.Sub) and holds(possible(context, mask), "torch", "bool"):
            yield _BOOLS.site(method, converted(context, mask, "byte"), f"{method.attr} needs bytes to do what it did.")


def _counts(context: Context, look: Look, is_old: bool) -> Iterator[Suspect]:
    """The other uses of a comparison as a number."""
    module = context.module
    refused = [each.operand for each in module.all(ast.UnaryOp) if isinstance(each.op, ast.USub)]
    refused += [method.value for method, _ in method_calls(module, "argmax", "argmin")]
    for mask in (each for each in refused if not _is_computed(context, each, ast.Sub)):
        if holds(held := look(context, mask), "torch", "bool"):
            yield _BOOLS.site(mask, converted(context, mask, "byte"), "This needs bytes.")
        elif is_old and _may_hold("bool", held):
            yield _BOOLS.unchecked(context, mask)
    for method, _ in method_calls(module, "item", "numpy", "tolist"):
        if any(each.dtype == "bool" or (is_old and each.dtype is None) for each in look(context, method.value)):
            yield _BOOLS.unchecked(context, method)
    for update in (each for each in module.all(ast.AugAssign) if isinstance(each.op, ast.Add | ast.Sub)):
        total, term = look(context, update.target), look(context, update.value)
        if is_old and holds(total, "torch", "bool"):
            yield _BOOLS.site(update, None, "The variable must start as bytes: give its first value .byte().")
        elif _may_hold("bool", total) and _may_hold("bool", term):
            yield _BOOLS.unchecked(context, update)


def _is_computed(context: Context, node: ast.expr, *operators: type[ast.operator]) -> bool:
    return any(isinstance(value, ast.BinOp) and isinstance(value.op, operators) for value in spellings(context, node))


def _compares_nearby(context: Context, node: ast.BinOp) -> bool:
    values = [*spellings(context, node.left), *spellings(context, node.right)]
    return any(
        type(value) is ast.Compare or last_name(getattr(value, "func", value)) in _GIVE_MASKS for value in values
    )


RULE = Rule(
    name="torch-masks",
    summary="Follow the change from byte masks to bool masks.",
    description="""\
`1 - (a > b)` becomes `~(a > b)`, and other arithmetic on comparisons gets `.byte()`. A `ByteTensor` that is given to
`masked_fill`, `masked_select` or `masked_scatter` gets `.bool()`. So does one under `~`, which now gives 254 and 255;
that is `unsafe` while the code may have been written for torch 1.2 or later.

What reads such a result follows it: a sum that is then used as a mask gets `.bool()`, and `1 - mask` gets `.byte()`
before `argmax`, `item`, `numpy` and `tolist`. Reading through a byte mask only warns, and is left alone.

A store through a byte mask, as in `values[ended] = 0.0`, gets `.bool()`. Where the index comes from bytes on some path,
but its dtype is not certain, it gets the [copied helper](helpers.md) `as_mask`, which leaves other indices as they are.

In code older than torch 2.1, a mask of unknown dtype gets `.bool()` too, which leaves a bool mask as it is.""",
    gate=(_BOOLS.target,),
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
