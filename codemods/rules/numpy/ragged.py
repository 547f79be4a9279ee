"""`np.array` of rows whose parts differ in shape, which used to give an array of objects."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import argument, called_method, has_stars
from rl_migrate.codemods.analysis.containers import change_at
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.analysis.names import Unknown
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding
from rl_migrate.codemods.rules._shared.numeric.arrays import Arrays
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.operands import arrays_of, possible
from rl_migrate.codemods.rules._shared.numeric.operations import Array
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, qualified
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_RAGGED = Change("numpy-ragged")


def check(context: Context) -> Iterator[Suspect]:
    module, arrays = context.module, arrays_of(context)
    for call in library_calls(context, "numpy.array", "numpy.asarray"):
        if not call.args or has_stars(call) or argument(call, 1, "dtype"):
            continue
        verdicts = {_verdict(arrays, origin) for origin in context.graph.origins(module, call.args[0])}
        if verdicts - {False}:
            name, needs = qualified(context, "builtins.object", call)
            doubt = "" if verdicts == {True} else "These rows need it unless all their parts are alike."
            yield _RAGGED.site(call, Fix((adding(module, call, f"dtype={name}"),), needs.needs), doubt=doubt)
        elif any(map(_may_have_unknown_rows, possible(context, call.args[0]))):
            yield _RAGGED.unchecked(context, call)


def _may_have_unknown_rows(given: Array) -> bool:
    return given.library is None or (given.library == "python" and given.rank > 0 and not given.exact)


def _verdict(arrays: Arrays, whole: Origin | Unknown) -> bool | None:
    """One ragged row is enough. None is "perhaps"."""
    found = set()
    for row in (whole, *(arrays.graph.elements(whole) or ())):
        if isinstance(row, Origin) and isinstance(row.node, ast.Tuple | ast.List) and not row.items:
            is_ragged = _is_ragged(arrays, row.module, row.node.elts)
            may_change = is_ragged and isinstance(row.node, ast.List) and _may_change(arrays, row.module, row.node)
            found.add(None if may_change else is_ragged)
    return True if True in found else None if None in found else False


def _may_change(arrays: Arrays, module: Module, row: ast.List) -> bool:
    uses = arrays.graph.uses(module, row)
    return bool(uses.escapes) or any(change_at(*each) or called_method(*each) for each in uses.readers)


def _is_ragged(arrays: Arrays, module: Module, parts: list[ast.expr]) -> bool | None:
    """None for an observation beside a reward, where the observation may be a number too."""
    if len(parts) < 2 or ast.Starred in map(type, parts):
        return False
    others = [part for part in parts if not arrays.of(module, part).has_rank(0)]
    has_number, has_array = len(others) < len(parts), any(arrays.of(module, part).rank for part in others)
    if not has_number and all(_step_results(arrays, module, part) != {1} for part in parts):
        return False
    has_observation = any(_is_an_observation(arrays, module, part, set()) for part in others)
    # A vector env's reward is an array, which may well go with another array, but not with its observation.
    if has_array and (has_number or has_observation):
        return True
    return None if has_array or has_observation else False


def _is_an_observation(arrays: Arrays, module: Module, node: ast.expr, seen: set[ast.expr]) -> bool:
    """Also after a call or a sum has changed it, as a normaliser does."""
    if node in seen:
        return False
    seen.add(node)
    inner: list[ast.expr] = []
    if isinstance(node, ast.Name):
        statements = (module.parent(each.node) for each in arrays.graph.names.bindings(module, node) if each)
        inner = [each.value for each in statements if isinstance(each, ast.Assign)]
    elif isinstance(node, ast.BinOp):
        inner = [node.left, node.right]
    elif isinstance(node, ast.Call) and not arrays.of(module, node).has_rank(0):
        inner = node.args[:1]
    is_changed = (_is_an_observation(arrays, module, part, seen) for part in inner)
    return 0 in _step_results(arrays, module, node) or any(is_changed)


def _step_results(arrays: Arrays, module: Module, node: ast.expr) -> set[object]:
    """The positions in the result of a `step(...)` that the value comes from."""
    items = (origin for origin in arrays.graph.known_origins(module, node) if len(origin.items) == 1)
    return {item.items[0] for item in items if last_name(getattr(item.node, "func", item.node)) == "step"} - {None}


RULE = Rule(
    name="numpy-ragged",
    summary="Pass `dtype=object` where `np.array` gets transitions or other ragged rows.",
    description="""\
The rule follows the rows through lists, deques and `random.sample`. It is a fix where a row is known to hold both an
array and a number. It is `unsafe` where a row holds an env's observation, perhaps scaled, and a number, since the
observation may be a number too, and then `dtype=object` would change the result. So it is where a list
is changed afterwards, or where other values reach the same call. Rows that are out of sight give an unchecked site.""",
    gate=(_RAGGED.target,),
    example=Example(
        before="""\
import numpy as np

memory = []
memory.append((np.zeros(4), 1, 0.5))
states = np.array(memory)[:, 0]
""",
        after="""\
import numpy as np

memory = []
memory.append((np.zeros(4), 1, 0.5))
states = np.array(memory, dtype=object)[:, 0]
""",
    ),
    check=check,
    needs_any=("numpy",),
)
