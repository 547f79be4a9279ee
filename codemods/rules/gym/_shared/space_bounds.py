"""The numbers that the code spells out for a Box, and whether its dtype holds them."""

from __future__ import annotations

import ast
import math
import operator
import re
import sys
from collections.abc import Callable
from contextlib import suppress

from rl_migrate.codemods.analysis.calls import argument
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.base import Context

Numbers = list[float | None]
"""The elements of an array in order, or one for all of them. None is unknown."""

_LARGEST = {16: 65504.0, 32: 3.4028234663852886e38, 64: sys.float_info.max}
_DTYPES = {"int": "int64", "long": "int64", "float": "float64", "double": "float64", "half": "float16"}
_NAMED = {"inf": math.inf, "infty": math.inf, "pinf": math.inf, "ninf": -math.inf, "nan": math.nan}
_NAMED |= {"maxsize": sys.maxsize, "pi": math.pi}
_FILLED = {"zeros": 0.0, "zeros_like": 0.0, "ones": 1.0, "ones_like": 1.0}
_KEEP_NUMBERS = ("array", "asarray", "concatenate", "hstack", "stack", "repeat", "tile", "float32", "float64", "float")
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
}
_DEEPEST = 6


def dtype_in(context: Context, module: Module, node: ast.expr | None, default: str = "") -> str:
    """numpy's name for it, or nothing if it is not known."""
    if node is None:
        return default
    sources = context.graph.origins(module, node)
    source = next(iter(sources)) if len(sources) == 1 else None
    node = source.node if type(source) is Origin and isinstance(source.node, ast.expr) else node
    if isinstance(node, ast.Call) and last_name(node.func) == "dtype" and node.args:
        node = node.args[0]
    name = str(node.value if isinstance(node, ast.Constant) else last_name(node)).rstrip("_")
    name = _DTYPES.get(name, name)
    return name if re.fullmatch(r"bool|u?int(8|16|32|64)|float(16|32|64)", name) else ""


def limits_of(dtype: str) -> tuple[float, float]:
    bits = int(re.sub(r"\D", "", dtype) or 1)
    if dtype.startswith("float"):
        return -_LARGEST[bits], _LARGEST[bits]
    return (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if dtype.startswith("int") else (0, 2**bits - 1)


def pairs(first: Numbers, second: Numbers) -> list[tuple[float | None, float | None]]:
    """As numpy would broadcast them."""
    first, second = (
        first * len(second) if len(first) == 1 else first,
        second * len(first) if len(second) == 1 else second,
    )
    return list(zip(first, second, strict=True)) if len(first) == len(second) else [(None, None)]


def numbers_in(context: Context, module: Module, node: ast.expr | None, depth: int = 0) -> Numbers:
    """Where several expressions may have made it, their numbers follow an unknown one."""
    if node is None or depth > _DEEPEST:
        return [None]
    if not isinstance(node, ast.Name | ast.Attribute | ast.IfExp | ast.Call) or _named(context, module, node) != [None]:
        return _spelt(context, module, node, depth + 1)
    found: list[list[float | None]] = [
        _spelt(context, each.module, each.node, depth + 1) if type(each) is Origin and not each.items else [None]
        for each in context.graph.origins(module, node)
    ]
    return found[0] if len(found) == 1 else [None, *sorted(each for some in found for each in some if each is not None)]


def _named(context: Context, module: Module, node: ast.expr) -> Numbers:
    path = context.names.path(module, node) if isinstance(node, ast.Name | ast.Attribute) else None
    if path == "sys.float_info.max":
        return [sys.float_info.max]
    if path and path.startswith(("numpy.", "math.", "sys.")):
        return [_NAMED.get(path.rpartition(".")[2].lower())]
    match node:
        case ast.Attribute(ast.Call(function, [kind]), "min" | "max") if last_name(function) in ("finfo", "iinfo"):
            dtype = dtype_in(context, module, kind)
            return [limits_of(dtype)[node.attr == "max"] if dtype else None]
    return [None]


def _spelt(context: Context, module: Module, node: ast.AST, depth: int) -> Numbers:
    def inner(part: ast.expr | None) -> Numbers:
        return numbers_in(context, module, part, depth)

    match node:
        case ast.Constant(int() | float() as number):
            return [number]
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            return [each and (-each if isinstance(node.op, ast.USub) else each) for each in inner(operand)]
        case ast.List(items) | ast.Tuple(items):
            return [each for item in items for each in inner(item)] or [None]
        case ast.BinOp(ast.List() as items, ast.Mult(), _) | ast.BinOp(_, ast.Mult(), ast.List() as items):
            return inner(items)
        case ast.BinOp(ast.List() | ast.BinOp(ast.List()), ast.Add(), _):
            return [*inner(node.left), *inner(node.right)]
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return [_combined(_OPERATORS[type(op)], *each) for each in pairs(inner(left), inner(right))]
        case ast.Call(ast.Name("float"), [ast.Constant(str(text))]):
            with suppress(ValueError):
                return [float(text)]
        case ast.Call(function) if (context.names.path(module, function) or "").startswith(("numpy.", "builtins.")):
            name = last_name(function) or ""
            if name in ("full", "full_like"):
                return inner(argument(node, 1, "fill_value"))
            return inner(argument(node, 0)) if name in _KEEP_NUMBERS else [_FILLED.get(name)]
        case ast.Name() | ast.Attribute():
            return _named(context, module, node)
    return [None]


def _combined(combine: Callable[[float, float], float], left: float | None, right: float | None) -> float | None:
    with suppress(ArithmeticError, ValueError):
        return None if left is None or right is None else combine(left, right)
    return None
