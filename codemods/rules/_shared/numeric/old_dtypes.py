"""The dtypes that operators gave on old releases, and give again once the rules have put them back."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules._shared.numeric.operations import Array
from rl_migrate.compat.catalogue.numeric import Dtype

Operation = ast.BinOp | ast.AugAssign
CHANGES = ("numpy-promotion", "torch-division", "torch-division.float", "torch-masks", "torch-variables")


def operands(node: Operation) -> tuple[ast.expr, ast.expr]:
    return (node.left, node.right) if isinstance(node, ast.BinOp) else (node.target, node.value)


def is_scalar(held: Array, *dtypes: Dtype) -> bool:
    return held.library == "numpy" and held.has_rank(0) and held.dtype in dtypes


def is_number(held: Array, *dtypes: Dtype) -> bool:
    return held.library == "python" and held.has_rank(0) and held.dtype in dtypes


def is_float32_array(held: Array) -> bool:
    return held.library == "numpy" and held.rank > 0 and held.dtype == "float32"


def promoted(node: Operation, left: Array, right: Array, today: Dtype | None) -> Dtype | None:
    """By the rules of numpy 1, where `numpy-promotion` keeps them."""
    for one, other in ((left, right), (right, left)):
        if is_float32_array(one) and is_scalar(other, "int", "float64"):
            return "float32"
        if is_scalar(one, "float64") and is_scalar(other, "uint8", "int", "float32"):
            return "float64"
        if is_scalar(one, "uint8", "int") and (is_scalar(other, "int") or is_number(other, "int", "float64")):
            return "float64" if other.dtype == "float64" or isinstance(node.op, ast.Div) else "int"
        if one.library == "numpy" and one.dtype == "uint8" and not (one.rank or one.exact) and other.dtype != "uint8":
            return None  # An array kept its dtype, and a scalar did not.
    is_total = isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add) and is_number(left, "int", "float64")
    return "float64" if is_total and is_scalar(right, "float32") else today


def of_masks(module: Module, node: Operation, left: Array, right: Array, had_byte_masks: bool) -> Dtype | None:
    """As `torch-masks` writes them: `1 - mask` is a bool mask, and other sums and differences are bytes."""
    dtypes = {each.dtype if each.library == "torch" else None for each in (left, right)}
    if not isinstance(node, ast.BinOp) or "bool" not in dtypes:
        return None
    if isinstance(node.op, ast.Sub) and literal(node.left) == 1:
        return "bool"
    is_sum = isinstance(node.op, ast.Add) and ("uint8" in dtypes or (had_byte_masks and not only_selects(module, node)))
    return "uint8" if dtypes <= {"bool", "uint8"} and (is_sum or isinstance(node.op, ast.Sub)) else None


def inverted(mask: Array) -> Array:
    return mask._replace(dtype="bool") if (mask.library, mask.dtype) == ("torch", "uint8") else mask


def only_selects(module: Module, total: ast.expr) -> bool:
    """A sum of masks is an index, or goes to `masked_fill` or its kin, where their `or` does as well."""
    parent = module.parent(total)
    if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add):
        return only_selects(module, parent)
    if isinstance(parent, ast.Call):
        return (last_name(parent.func) or "").startswith("masked_")
    return isinstance(parent, ast.Subscript) and parent.slice is total
