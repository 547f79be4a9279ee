"""Uses of numpy that give something else, or raise, for some values."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, keyword_of
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.listed import Listed, Test, as_list, changes_of, unchecked_calls
from rl_migrate.codemods.rules._shared.numeric.operands import affordable, held_in, is_followed
from rl_migrate.codemods.rules._shared.numeric.operations import Array, merged
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_CHANGES = changes_of("numpy-results")
_TRUTH, _EQUALITY = Change("numpy-results.truth"), Change("numpy-results.equality")


def check(context: Context) -> Iterator[Suspect]:
    module = context.module
    yield from unchecked_calls(context, _CHANGES, _TESTS)
    branches: list[ast.If | ast.While | ast.IfExp] = [
        *module.all(ast.If),
        *module.all(ast.While),
        *module.all(ast.IfExp),
    ]
    tests = [each.test for each in branches]
    tests += [each.operand for each in module.all(ast.UnaryOp) if isinstance(each.op, ast.Not)]
    for test in tests if _TRUTH.is_old(context) != "no" else ():
        if not isinstance(test, ast.Compare) and _is_an_array(context, test):
            yield _TRUTH.unchecked(context, test)
    for node in module.all(ast.Compare) if _EQUALITY.is_old(context) != "no" else ():
        sides = (node.left, node.comparators[0])
        if isinstance(node.ops[0], ast.Eq | ast.NotEq) and ast.Constant not in map(type, sides):
            have_rows = all(_held(context, side).rank for side in sides)
            if have_rows and any(_is_an_array(context, side) for side in sides):
                yield _EQUALITY.unchecked(context, node)


def _held(context: Context, node: ast.expr) -> Array:
    return merged(affordable(context, node))


def _is_an_array(context: Context, node: ast.expr) -> bool:
    return any(each.library == "numpy" and each.rank for each in affordable(context, node))


def _first(context: Context, listed: Listed) -> frozenset[Array]:
    return affordable(context, listed.operands[0]) if listed.operands else frozenset()


def _items(context: Context, listed: Listed) -> list[Array]:
    """What the containers among the arguments are known to hold."""
    return [each for given in listed.operands if is_followed(context, False) for each in held_in(context, given)]


def _names_integers(context: Context, listed: Listed) -> bool:
    stated = argument(listed.call, None, "dtype")
    return stated is not None and "int" in (string_of(stated) or last_name(stated) or "int")


def _may_not_fit(context: Context, listed: Listed) -> bool:
    stated = argument(listed.call, 1, "dtype") or listed.call.func
    is_narrow = (string_of(stated) or last_name(stated)) in ("int8", "uint8", "int16", "uint16", "uint32", "uint64")
    return is_narrow and any(each.may_be("python", "int") for each in _first(context, listed))


def _may_be_past_the_end(context: Context, listed: Listed) -> bool:
    axis = argument(listed.call, 1, "axis")
    position = getattr(axis, "value", 0)
    return isinstance(position, int) and any(position > each.rank for each in _first(context, listed))


def _may_be_ragged(context: Context, listed: Listed) -> bool:
    return any(
        each.library == "python" and each.rank and (each.rank > 1 or not each.exact) for each in _first(context, listed)
    )


_TESTS: dict[str, Test] = {
    "array": lambda context, listed: any(_is_an_array(context, each) for each in listed.operands),
    "integers": lambda context, listed: any(
        each.may_be("numpy", "int", "uint8", "bool") or each.may_be("python", "int") for each in _first(context, listed)
    ),
    "one numpy float": lambda context, listed: (
        len(listed.operands) == 1
        and any(each.may_be("numpy", "float32", "float64") for each in _first(context, listed))
    ),
    "float32": lambda context, listed: any(each.may_be("numpy", "float32") for each in _first(context, listed)),
    "one single value": lambda context, listed: (
        len(listed.operands) == 1 and not all(each.rank for each in _first(context, listed))
    ),
    "no allow_pickle": lambda _, listed: not argument(listed.call, 2, "allow_pickle"),
    "no kind": lambda _, listed: not keyword_of(listed.call, "kind"),
    "integer dtype": _names_integers,
    "narrow dtype": _may_not_fit,
    "late axis": _may_be_past_the_end,
    "ragged": _may_be_ragged,
    "tensors inside": lambda context, listed: (
        "torch" in context.module.document.words
        and any(each.library == "python" and each.rank for each in _first(context, listed))
        and any(each.may_be("torch") for each in _items(context, listed))
    ),
    "scalars inside": lambda context, listed: any(
        each.library == "numpy" and not each.rank for each in _items(context, listed)
    ),
}
_EXAMPLE = """\
import numpy as np

order = np.argsort(np.zeros(40))
"""

RULE = Rule(
    name="numpy-results",
    summary="List the uses of numpy that differ for some values, such as `argsort` of equal ones.",
    description=f"""\
Only a run shows whether such a line meets those values, so each is an unchecked site.

{as_list(_CHANGES)}""",
    gate=(min(_CHANGES, key=lambda change: change.row.release).target,),
    example=Example(before=_EXAMPLE, after=_EXAMPLE, source=("numpy==1.23",)),
    check=check,
    needs_any=("numpy", "gym", "gymnasium"),
)
