"""The functions that promote their operands as numpy's operators do."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import is_float32_array, is_number, is_scalar
from rl_migrate.codemods.rules._shared.numeric.operands import Look, held_in, known, possible
from rl_migrate.codemods.rules._shared.numeric.operations import NAMES, merged
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, passed_to, qualified
from rl_migrate.codemods.rules.base import Context, Suspect

_CALL, _ARRAY, _SUM = (Change(f"numpy-promotion.{part}") for part in ("call", "array", "sum"))


def widens_array(context: Context, array: ast.expr, scalar: ast.expr) -> bool:
    others = [held for held in possible(context, scalar) if not is_number(held, "int", "float64")]
    are_wide = bool(others) and all(is_scalar(held, "int", "float64") for held in others)
    return are_wide and is_float32_array(known(context, array))


def promoting_calls(context: Context, look: Look) -> Iterator[Suspect]:
    is_old = _CALL.crossed(context) == "yes"
    for call in library_calls(context, *(f"numpy.{name}" for name in sorted(NAMES.combining))):
        given = call.args[getattr(call.func, "attr", "") == "where" :]
        held = [look(context, each) for each in given]
        if not any(each.may_be("numpy", "uint8", "float32") for arrays in held for each in arrays):
            continue
        is_plain = is_old and not has_stars(call) and not call.keywords and look is possible
        is_narrow = is_plain and all(not merged(each).rank or is_float32_array(merged(each)) for each in held)
        wide = [one for one in given if is_narrow and any(widens_array(context, array, one) for array in given)]
        yield from (_ARRAY.site(one, passed_to(context, one, "float")) for one in wide)
        if not wide and any(not each.rank for arrays in held for each in arrays):
            yield _CALL.unchecked(context, call)
    for call in library_calls(context, "builtins.sum"):
        if len(call.args) == 1 and not call.keywords and not has_stars(call):
            yield from _summed(context, call, look, is_old)


def _summed(context: Context, call: ast.Call, look: Look, is_old: bool) -> Iterator[Suspect]:
    """The 0 that it starts from made the total a 64-bit scalar."""
    wholes = look(context, call.args[0])
    terms = [each.ranked(each.rank - 1) if each.library == "numpy" else each for each in wholes if each.is_array]
    if len(terms) < len(wholes):
        terms += (look is possible and held_in(context, call.args[0])) or [merged(())]
    term = merged(terms)
    if is_old and is_scalar(term, "uint8", "float32"):
        name, needs = qualified(context, "numpy.float64" if term.is_float else "numpy.int64", call)
        yield _SUM.site(call, Fix((adding(context.module, call, f"{name}(0)"),), needs.needs))
    elif any(each.may_be("numpy", "uint8", "float32") and not each.rank for each in terms):
        yield _SUM.unchecked(context, call)
