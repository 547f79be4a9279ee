"""Arithmetic whose dtype changed with numpy 2's rules of promotion."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from packaging.version import Version

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.forward.holders import Holder, Next
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.age import predates
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of, as_written
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import (
    Operation,
    is_float32_array,
    is_number,
    is_scalar,
    operands,
)
from rl_migrate.codemods.rules._shared.numeric.operations import Array
from rl_migrate.codemods.rules._shared.numeric.suspects import Change
from rl_migrate.codemods.rules._shared.numeric.writing import passed_to, qualified
from rl_migrate.codemods.rules.base import Context, Example, Proposal, Rule, Suspect
from rl_migrate.codemods.rules.gates import Crosses

_COMBINING = {
    f"numpy.{name}"
    for name in ("add", "subtract", "multiply", "divide", "power", "minimum", "maximum", "clip", "where")
}
_WIDE = ("bool", "int", "float64")
_NARROW = ("uint8", "float32")
_UNKNOWN = "Since numpy 2.0, arithmetic on a uint8 or a float32 may give another dtype."
_BYTE = "a uint8 and a Python int give a uint8, which wraps around"
_TOTAL = "a sum that starts as a Python number stays float32"
_ARRAY = "a 64-bit scalar makes a float32 array float64"


def check(context: Context) -> Iterator[Proposal | Suspect]:
    module = context.module
    is_named = _names_a_dtype(context) or (
        predates(context, "numpy", "2.0") and context.names.project.has_any(*_NARROW)
    )
    change = Change(context, "numpy", "2.0", is_named)
    nodes: list[Operation] = [*module.all(ast.BinOp), *module.all(ast.AugAssign)]
    for node in nodes:
        if not isinstance(node.op, ast.MatMult) and all(map(_may_be_a_number, operands(node))):
            left, right = map(change.operand, operands(node))
            proposals = list(_proposals(context, node)) if any(each.library == "numpy" for each in left | right) else []
            yield from proposals
            if not proposals and any(_may_differ(node, one, other) for one in left for other in right):
                yield change.unchecked(node, _UNKNOWN)


def _names_a_dtype(context: Context) -> bool:
    module = context.module
    owners = {context.names.path(module, each.value) for name in _NARROW for each in module.attributes.get(name, ())}
    return bool(owners if "numpy" in module.attributes else owners - {"torch"})


def _may_be_a_number(node: ast.expr) -> bool:
    written = as_written(node)
    return written.library != "other" and not written.rank


def _may_differ(node: Operation, left: Array, right: Array) -> bool:
    """The operands may be those of one of the three changes."""
    for one, other in ((left, right), (right, left)) if left.is_open or right.is_open else ():
        is_byte = one.may_be("numpy", "uint8") and other.may_be("python", "int") and not isinstance(node.op, ast.Div)
        is_array = one.may_be("numpy", "float32") and not one.has_rank(0) and other.may_be("numpy", "int", "float64")
        is_total = _is_a_sum(node) and one is right and one.may_be("numpy", "float32") and other.may_be("python")
        if not other.rank and (is_byte or is_array or is_total):
            return True
    return False


def _is_a_sum(node: Operation) -> bool:
    return isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add)


def _proposals(context: Context, node: Operation) -> Iterator[Proposal]:
    left, right = operands(node)
    for one, other in ((left, right), (right, left)):
        if not isinstance(node.op, ast.Div) and literal(one) is ...:
            yield from _with_int(context, node, one, other)
        if isinstance(node, ast.BinOp) and _widens_array(context, one, other):
            yield _proposal(context, other, f"{_ARRAY}. float() keeps it.", passed_to(context, other, "float"))
    if isinstance(node, ast.AugAssign) and _is_a_sum(node):
        yield from _total(context, node)


def _with_int(context: Context, node: Operation, operand: ast.expr, other: ast.expr) -> Iterator[Proposal]:
    module, arrays, number = context.module, arrays_of(context), literal(other)
    others = arrays.each(module, other)
    if not any(is_number(each, "int") for each in others):
        return
    held, is_target = arrays.each(module, operand), operand is getattr(node, "target", None)
    is_too_large = isinstance(number, int) and not 0 <= number <= 255
    if any(is_scalar(each, "uint8") for each in held):
        # An element that is updated wraps around as it did.
        if is_target and isinstance(operand, ast.Subscript) and isinstance(number, int) and not is_too_large:
            return
        is_exact = all(is_scalar(each, "uint8", "int") for each in held) and all(
            is_number(each, "int") or is_scalar(each, "int") for each in others
        )
        yield _widened(context, node, [other if is_target else operand], "int64", _BYTE, is_exact)
    elif is_too_large and {(each.library, each.dtype) for each in held} == {("numpy", "uint8")}:
        message = f"Since numpy 2.0, {number} does not widen a uint8 array but raises. Use .astype(int) first."
        yield Proposal(node, "manual", message)


def _total(context: Context, node: ast.AugAssign) -> Iterator[Proposal]:
    module, arrays = context.module, arrays_of(context)
    if is_scalar(arrays.of(module, node.value), "float32"):
        held = arrays.each(module, node.target)
        if any(is_number(each, "int", "float64") for each in held):
            is_exact = not any(is_scalar(each, "float32") for each in held)
            yield _widened(
                context, node, _beside_numbers(context, node.value) or [node.value], "float64", _TOTAL, is_exact
            )


def _beside_numbers(context: Context, node: ast.expr) -> list[ast.expr]:
    """The parts of a float32 expression at which a Python number made it float64."""
    if not isinstance(node, ast.BinOp):
        return []
    for one, other in ((node.left, node.right), (node.right, node.left)):
        if arrays_of(context).of(context.module, other).library == "python":
            return _beside_numbers(context, one) or [one]
    return _beside_numbers(context, node.left) + _beside_numbers(context, node.right)


def _widens_array(context: Context, array: ast.expr, scalar: ast.expr) -> bool:
    if literal(array) is not ... or literal(scalar) is not ...:
        return False
    held = arrays_of(context).each(context.module, scalar)
    return (
        any(is_scalar(each, "int", "float64") for each in held)
        and all(is_scalar(each, "int", "float64") or is_number(each, "int", "float64") for each in held)
        and is_float32_array(arrays_of(context).of(context.module, array))
    )


def _widened(
    context: Context, node: Operation, parts: list[ast.expr], dtype: str, change: str, is_exact: bool
) -> Proposal:
    """A numpy scalar, as before. A Python number would give way to the next narrow operand, and has no `.astype`."""
    name, needs = qualified(context, f"numpy.{dtype}", node)
    fix = Fix(tuple(changing(context.module, each, f"{name}({{}})".format) for each in parts), needs.needs)
    doubt = ""
    if not is_exact:
        doubt = " On some paths the operands have other types."
    elif _may_widen_an_array(context, node):
        doubt = " The result then meets a value that may be a narrower array, which it would widen."
    return _proposal(context, parts[0], f"{change}. np.{dtype}() keeps the old result.{doubt}", fix, not doubt)


def _proposal(context: Context, at: ast.expr, message: str, fix: Fix, is_exact: bool = True) -> Proposal:
    is_certain = is_exact and context.versions.crosses("numpy", Version("2.0")) == "yes"
    return Proposal(at, "fix" if is_certain else "unsafe", f"Since numpy 2.0, {message}", fix)


def _may_widen_an_array(context: Context, start: Operation) -> bool:
    graph = context.graph

    def through_operators(holder: Holder) -> Next | None:
        module, parent = holder.module, holder.parent
        stored = [each.attr for each in getattr(parent, "targets", ()) if isinstance(each, ast.Attribute)]
        if stored and "unknown" in (followed := list(graph.forward.after(holder))):
            return [*followed, *(holder.at(each) for name in stored for each in module.attributes[name])]
        if holder.steps or not isinstance(parent, ast.BinOp | ast.UnaryOp | ast.AugAssign):
            return None
        if isinstance(parent, ast.AugAssign):
            return graph.forward.stores.target(module, parent.target, ())
        is_scalar_still = arrays_of(context).of(module, parent).library in ("numpy", None)
        return [holder.at(parent)] if is_scalar_still and not _is_narrowed(context, holder) else []

    first = start.value if isinstance(start, ast.AugAssign) else start
    for holder in graph.uses(context.module, first, table=through_operators).holders:
        module, parent = holder.module, holder.parent
        if holder.steps or parent is start or _is_narrowed(context, holder):
            continue
        others = [each for each in operands(parent) if each is not holder.node] if isinstance(parent, Operation) else []
        if isinstance(parent, ast.Call) and context.names.path(module, parent.func) in _COMBINING:
            others = parent.args
        if any(_may_be_narrow_array(context, module, each) for each in others):
            return True
    return False


def _is_narrowed(context: Context, scalar: Holder) -> bool:
    """The rule puts `float()` around it."""
    parent = scalar.parent
    if not isinstance(parent, ast.BinOp) or scalar.module is not context.module:
        return False
    return _widens_array(context, parent.left if parent.right is scalar.node else parent.right, scalar.node)


def _may_be_narrow_array(context: Context, module: Module, node: ast.expr) -> bool:
    return literal(node) is ... and any(
        each.library is None or (each.library == "numpy" and not each.has_rank(0) and each.dtype not in _WIDE)
        for each in arrays_of(context).each(module, node)
    )


RULE = Rule(
    name="numpy-promotion",
    summary="Keep the dtypes that arithmetic gave before numpy 2.",
    description="""\
Where the code shows the dtypes: a `uint8` scalar beside a Python int gets `np.int64()`, and a `float32` that is added
to a running total gets `np.float64()`. The result has its old type. A 64-bit scalar beside a `float32` array gets
`float()`. A `uint8` array with a constant beyond 255 is reported.

A fix is `unsafe` while the code may have been written for numpy 2, and where the wider result goes on to meet a value
that may be a narrower array. Arithmetic on a value whose dtype only a run shows is an unchecked site.""",
    gate=(Crosses("numpy", "2.0"),),
    example=Example(
        before="""\
import numpy as np

weights = np.ones(4, dtype=np.float32) / np.sqrt(4)
""",
        after="""\
import numpy as np

weights = np.ones(4, dtype=np.float32) / float(np.sqrt(4))
""",
        source=("numpy==1.23",),
    ),
    check=check,
    needs_any=("numpy", "gym", "gymnasium"),
)
