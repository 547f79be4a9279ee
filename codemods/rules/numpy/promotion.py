"""Arithmetic whose dtype changed with numpy 2's rules of promotion."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import literal
from rl_migrate.codemods.analysis.copies import LIBRARY_HELPERS
from rl_migrate.codemods.analysis.forward.holders import Holder, Next
from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.env_scalars import env_method_at, is_float32_at_times, seems_scalar
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import (
    Operation,
    is_number,
    is_scalar,
    operands,
)
from rl_migrate.codemods.rules._shared.numeric.operands import Look, arrays_of, is_followed, known, nearby, possible
from rl_migrate.codemods.rules._shared.numeric.operations import NAMES, Array, Library, holds
from rl_migrate.codemods.rules._shared.numeric.promoting_calls import promoting_calls, widens_array
from rl_migrate.codemods.rules._shared.numeric.writing import passed_to, qualified
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect
from rl_migrate.codemods.rules.gym._shared.dating import path_is_old
from rl_migrate.codemods.rules.gym._shared.survey import survey
from rl_migrate.compat.catalogue.numeric import Dtype

_PROMOTION, _BYTE, _CONSTANT, _TOTAL, _ARRAY = (
    Change(f"numpy-promotion{part}") for part in ("", ".byte", ".constant", ".total", ".array")
)
_DIGITS, _IN_ENV = Change("numpy-promotion.digits"), Change("numpy-promotion.env")
_MEETS_AN_ARRAY = "The result then meets a value that may be a narrower array, which it would widen."
_NARROW = ("uint8", "float32")
_WRITTEN_OUT = (ast.Constant, ast.JoinedStr, ast.List, ast.Tuple)


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    is_old = _PROMOTION.is_old(context) == "yes"
    follows = is_followed(context, _names_a_dtype(context) or (is_old and context.names.project.has_any(*_NARROW)))
    nodes: list[Operation] = [*module.all(ast.BinOp), *module.all(ast.AugAssign)]
    yield from promoting_calls(context, possible if follows else nearby)
    in_envs = dict(_in_envs(context))
    yield from in_envs.values()
    for node in (*nodes, *module.all(ast.Compare)):
        if (
            node not in in_envs
            and (is_old or follows)
            and _may_lose_digits(context, node, possible if follows else nearby)
        ):
            yield _DIGITS.unchecked(context, node)
    for node in nodes:
        if node in in_envs or not _is_arithmetic(module, node) or not _may_be_affected(context, node, nearby):
            continue
        if not follows:
            yield _PROMOTION.unchecked(context, node)
        elif _may_be_affected(context, node, possible):
            yield from list(_sites(context, node)) or [_PROMOTION.unchecked(context, node)]


def _in_envs(context: Context) -> Iterator[tuple[ast.BinOp, Suspect]]:
    """What is a float32 scalar on some path, beside what is a Python number on all."""
    module = context.module
    age = _IN_ENV.is_old(context) if context.names.project.has_any("gym", "gymnasium") else "no"
    if age == "no" or (age == "maybe" and not (survey(context).uses_gym and path_is_old(survey(context), "gym."))):
        return
    for node in module.all(ast.BinOp):
        is_arithmetic = isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div | ast.Pow | ast.Mod)
        if not is_arithmetic or not env_method_at(context.graph, module, node):
            continue
        for scalar, number in ((node.left, node.right), (node.right, node.left)):
            is_plain = all(each.library == "python" and each.has_rank(0) for each in possible(context, number))
            if is_plain and is_float32_at_times(context, module, scalar):
                name, needs = spell(context, f"{LIBRARY_HELPERS}.widened", node, None)
                fix = Fix((changing(module, scalar, f"{name}({{}})".format),), needs.needs)
                doubt = _MEETS_AN_ARRAY if _may_widen_an_array(context, node, in_env=True) else ""
                yield node, _IN_ENV.site(scalar, fix, doubt=doubt)


def _may_lose_digits(context: Context, node: Operation | ast.Compare, look: Look) -> bool:
    """A float32 scalar beside a Python number."""
    if isinstance(node, ast.Compare):
        sides = (node.left, node.comparators[0])
        if isinstance(node.ops[0], ast.Is | ast.IsNot | ast.In | ast.NotIn) or int in map(type, map(literal, sides)):
            return False
    elif isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.Div | ast.Pow):
        sides = operands(node)
    else:
        return False
    return any(
        _has_scalar(look(context, number), "python", "int", "float64")
        and _has_scalar(look(context, scalar), "numpy", "float32")
        for scalar, number in (sides, sides[::-1])
    )


def _names_a_dtype(context: Context) -> bool:
    module = context.module
    owners = {context.names.path(module, node.value) for name in _NARROW for node in module.attributes.get(name, ())}
    return bool(owners if "numpy" in module.attributes else owners - {"torch"})


def _is_arithmetic(module: Module, node: Operation) -> bool:
    """Not a product of matrices, nor a union of types."""
    if not isinstance(node.op, ast.BitOr):
        return not isinstance(node.op, ast.MatMult)
    inner: ast.AST = node
    while isinstance(outer := module.parent(inner), ast.expr):
        inner = outer
    return inner is not getattr(outer, "annotation", getattr(outer, "returns", None))


def _may_be_affected(context: Context, node: Operation, look: Look) -> bool:
    sides = operands(node)
    # A side that takes part in no promotion clears the site, and the cheaper one is asked first.
    for side in sorted(sides, key=lambda side: not isinstance(side, _WRITTEN_OUT)):
        if not any(_may_take_part(node, array) for array in look(context, side)):
            return False
    lefts, rights = look(context, sides[0]), look(context, sides[1])
    if _is_a_sum(node) and _has_scalar(lefts, "python") and any(term.may_be("numpy", "float32") for term in rights):
        return True
    for narrow, others, other in ((lefts, rights, sides[1]), (rights, lefts, sides[0])):
        if _has_scalar(others, "python", "int") and not isinstance(node.op, ast.Div):
            fits = _fits_a_byte(other)  # Then an array keeps its dtype, as it did.
            if any(array.may_be("numpy", "uint8") and not (fits and array.rank) for array in narrow):
                return True
        is_array = any(array.may_be("numpy", "uint8", "float32") and not array.has_rank(0) for array in narrow)
        if is_array and _has_scalar(others, "numpy", "int", "float64"):
            return True
    return False


def _may_take_part(node: Operation, array: Array) -> bool:
    if array.library != "python":
        return array.may_be("numpy")
    return not array.rank and (_is_a_sum(node) or (array.may_be("python", "int") and not isinstance(node.op, ast.Div)))


def _has_scalar(held: frozenset[Array], library: Library, *dtypes: Dtype) -> bool:
    return any(array.may_be(library, *dtypes) and not array.rank for array in held)


def _fits_a_byte(node: ast.expr) -> bool:
    return isinstance(number := literal(node), int) and 0 <= number <= 255


def _is_a_sum(node: Operation) -> bool:
    return isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add)


def _sites(context: Context, node: Operation) -> Iterator[Suspect]:
    left, right = operands(node)
    for one, other in ((left, right), (right, left)):
        if not isinstance(node.op, ast.Div):
            yield from _byte(context, node, one, other)
        if isinstance(node, ast.BinOp) and widens_array(context, one, other):
            yield _ARRAY.site(other, passed_to(context, other, "float"), is_old=_ARRAY.crossed(context))
    if _is_a_sum(node) and is_scalar(known(context, right), "float32"):
        totals = possible(context, left)
        if any(is_number(total, "int", "float64") for total in totals):
            is_exact = not any(is_scalar(total, "float32") for total in totals)
            yield _widened(context, _TOTAL, node, _beside_numbers(context, right) or [right], "float64", is_exact)


def _byte(context: Context, node: Operation, byte: ast.expr, other: ast.expr) -> Iterator[Suspect]:
    held, others, is_target = possible(context, byte), possible(context, other), byte is getattr(node, "target", None)
    if not any(is_number(array, "int") for array in others):
        return
    if any(is_scalar(array, "uint8") for array in held):
        if is_target and isinstance(byte, ast.Subscript) and _fits_a_byte(other):
            return  # An element that is updated wraps around as it did.
        are_whole = all(is_number(array, "int") or is_scalar(array, "int") for array in others)
        is_exact = are_whole and all(is_scalar(array, "uint8", "int") for array in held)
        yield _widened(context, _BYTE, node, [other if is_target else byte], "int64", is_exact)
    elif isinstance(literal(other), int) and not _fits_a_byte(other) and holds(held, "numpy", "uint8"):
        yield _CONSTANT.site(node, None)


def _beside_numbers(context: Context, node: ast.expr) -> list[ast.expr]:
    """The parts of a float32 expression at which a Python number made it float64."""
    if not isinstance(node, ast.BinOp):
        return []
    for one, other in ((node.left, node.right), (node.right, node.left)):
        if known(context, other).library == "python":
            return _beside_numbers(context, one) or [one]
    return _beside_numbers(context, node.left) + _beside_numbers(context, node.right)


def _widened(
    context: Context, change: Change, node: Operation, parts: list[ast.expr], dtype: str, is_exact: bool
) -> Suspect:
    """A numpy scalar, as before. A Python number would give way to the next narrow operand, and has no `.astype`."""
    name, needs = qualified(context, f"numpy.{dtype}", node)
    fix = Fix(tuple(changing(context.module, part, f"{name}({{}})".format) for part in parts), needs.needs)
    doubt = "" if is_exact else "On some paths the operands have other types."
    if is_exact and _may_widen_an_array(context, node):
        doubt = _MEETS_AN_ARRAY
    return change.site(
        parts[0], fix, f"np.{dtype}() keeps the old result.", doubt=doubt, is_old=change.crossed(context)
    )


def _may_widen_an_array(context: Context, start: Operation, in_env: bool = False) -> bool:
    graph, arrays = context.graph, arrays_of(context)

    def through_operators(holder: Holder) -> Next | None:
        module, parent = holder.module, holder.parent
        stored = [target.attr for target in getattr(parent, "targets", ()) if isinstance(target, ast.Attribute)]
        if stored and "unknown" in (followed := list(graph.forward.after(holder))):
            return [*followed, *(holder.at(read) for name in stored for read in module.attributes[name])]
        if holder.steps or not isinstance(parent, ast.BinOp | ast.UnaryOp | ast.AugAssign):
            return None
        if isinstance(parent, ast.AugAssign):
            return graph.forward.stores.target(module, parent.target, ())
        is_scalar_still = arrays.of(module, parent).may_be("numpy")
        return [holder.at(parent)] if is_scalar_still and not _is_narrowed(context, holder) else []

    first = start.value if isinstance(start, ast.AugAssign) else start
    return any(
        array.may_be("numpy", "uint8", "float32") and not array.has_rank(0)
        for holder in graph.uses(context.module, first, table=through_operators).holders
        if not holder.steps and holder.parent is not start and not _is_narrowed(context, holder)
        for partner in _partners(context, holder)
        if not (in_env and seems_scalar(context, holder.module, partner))
        for array in arrays.possible(holder.module, partner)
    )


def _partners(context: Context, scalar: Holder) -> list[ast.expr]:
    """The values that it is promoted with."""
    parent = scalar.parent
    if isinstance(parent, ast.Call):
        path = context.names.path(scalar.module, parent.func) or ""
        return parent.args if path.removeprefix("numpy.") in NAMES.combining else []
    return [side for side in operands(parent) if side is not scalar.node] if isinstance(parent, Operation) else []


def _is_narrowed(context: Context, scalar: Holder) -> bool:
    """The rule puts `float()` around it."""
    is_here = isinstance(scalar.parent, ast.BinOp) and scalar.module is context.module
    return is_here and widens_array(context, _partners(context, scalar)[0], scalar.node)


RULE = Rule(
    name="numpy-promotion",
    summary="Keep the dtypes that arithmetic gave before numpy 2.",
    description="""\
Where the code shows the dtypes: a `uint8` scalar beside a Python int gets `np.int64()`, and a `float32` that is added
to a running total gets `np.float64()`. The result has its old type. A 64-bit scalar beside a `float32` array gets
`float()`, also in `np.clip`, `np.maximum` and their kin. Python's `sum` of such scalars gets a 64-bit zero to start
from. A `uint8` array with a constant beyond 255 is reported.

A fix is `unsafe` while the code may have been written for numpy 2, and where the wider result goes on to meet a value
that may be a narrower array. Arithmetic on a value whose dtype only a run shows is an unchecked site. So is
a `float32` scalar beside a Python number, which now keeps fewer digits.

In the methods of an env those digits add up, so there such a scalar gets the helper `widened`. It is enough that the
value is one on some path, as an element of a Box's action is. Code for gym before 0.26 counts as old for this.""",
    gate=(_PROMOTION.crossing,),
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
