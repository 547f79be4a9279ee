"""An array of one element where a number is needed."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import partial

from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.editing.expressions import changing, followed_by, operand, wrapping
from rl_migrate.codemods.rules._shared.numeric.actions import box_actions
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.element_stores import (
    is_an_element,
    is_from_a_tensor,
    may_have_dimensions,
)
from rl_migrate.codemods.rules._shared.numeric.number_places import number_places
from rl_migrate.codemods.rules._shared.numeric.operands import Look, is_followed, known, nearby, possible
from rl_migrate.codemods.rules._shared.numeric.operations import Array, parts_of
from rl_migrate.codemods.rules._shared.numeric.writing import qualified
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_NUMBER, _STORE = Change("numpy-item"), Change("numpy-item.store")


def check(context: Context) -> Iterator[Suspect]:
    module, is_old = context.module, _NUMBER.is_old(context) == "yes"
    names_numpy = not module.document.words.isdisjoint(("numpy", "np"))
    for given in number_places(context):
        if _may_be_an_array(nearby(context, given)):
            fix, follows = _as_a_number(module, given), is_followed(context, names_numpy or is_old)
            if follows and (_has_dimensions(known(context, given)) or (is_old and _is_converted(context, given))):
                yield _NUMBER.site(given, fix)
            elif is_old and given in context.names.shared(box_actions):
                yield _NUMBER.site(given, _as_a_number_or_itself(context, given))
            elif not follows or _may_be_an_array(possible(context, given)):
                yield _NUMBER.unchecked(context, given, fix)
    for target in module.all(ast.Subscript):
        statement = module.parent(target) if isinstance(target.ctx, ast.Store) else None
        if isinstance(statement, ast.Assign | ast.AugAssign) and _may_need_a_number(context, target, statement, nearby):
            follows = is_followed(context, names_numpy)
            if follows and (site := _stored(context, target, statement, is_old)):
                yield site
            elif not follows or _may_need_a_number(context, target, statement, possible):
                yield _NUMBER.unchecked(context, target)


def _as_a_number(module: Module, given: ast.expr) -> Fix:
    """A tensor of one element still passes for a number, so its conversion goes."""
    match given:
        case ast.Call(func=ast.Attribute(value=tensor, attr="numpy"), args=[], keywords=[]):
            if module.document.code[(end := module.span(tensor)[1]) : module.span(given)[1]] == b".numpy()":
                return Fix((Edit(end, module.span(given)[1], ""),))
    return followed_by(module, given, ".item()")


def _as_a_number_or_itself(context: Context, given: ast.expr) -> Fix:
    """A caller may also pass a plain number for an action."""
    name, needs = qualified(context, "numpy.asarray", given)
    return Fix((changing(context.module, given, f"{name}({{}}).item()".format),), needs.needs)


def _may_be_an_array(held: Iterable[Array]) -> bool:
    return any(array.may_be("numpy") and not array.has_rank(0) for array in held)


def _has_dimensions(array: Array) -> bool:
    return array.library == "numpy" and array.rank > 0


def _is_converted(context: Context, node: ast.expr) -> bool:
    """`.numpy()` gives an array whatever the rank, and `.item()` is right for each."""
    calls = context.graph.only_calls(context.module, node)
    return bool(calls) and all(is_from_a_tensor(call) for _, call in calls) and not known(context, node).has_rank(0)


def _may_need_a_number(
    context: Context, target: ast.Subscript, statement: ast.Assign | ast.AugAssign, look: Look
) -> bool:
    """The target may be one element, and the value an array."""
    parts = parts_of(target.slice)
    is_wide = (
        isinstance(part, ast.Slice | ast.JoinedStr) or string_of(part) or getattr(part, "value", 0) is ...
        for part in parts
    )
    if not parts or any(is_wide) or not any(array.may_be("numpy") for array in look(context, target.value)):
        return False
    return _may_be_an_array(look(context, statement.value)) and not all(array.rank for array in look(context, target))


def _stored(
    context: Context, target: ast.Subscript, statement: ast.Assign | ast.AugAssign, is_old: bool
) -> Suspect | None:
    module, value = context.module, statement.value
    if known(context, target.value).library != "numpy":
        return None
    place, held = known(context, target), possible(context, value)
    is_proved = place.has_rank(0) and place.dtype is not None  # An array of objects takes any value as it is.
    if is_proved and len(getattr(statement, "targets", ())) < 2 and all(map(_has_dimensions, held)):
        return _NUMBER.site(value, followed_by(module, value, ".item()"))
    is_tensor = any(array.library == "torch" for array in held)  # A view would refuse one that has a gradient.
    if is_tensor or not (is_proved or is_an_element(context, target)):
        return None
    if not any(map(_has_dimensions, held)) and not (is_old and may_have_dimensions(context, value)):
        return None
    end = module.span(parts_of(target.slice)[-1])[1]
    # In parentheses of its own, the last part would become a tuple.
    is_bare = module.document.code[end : module.span(target)[1]].strip() == b"]"
    if isinstance(statement, ast.AugAssign):
        fix = _as_a_store(module, statement) if is_bare else None
        return _STORE.site(target, fix) if fix else _NUMBER.site(value, None, "This value may be such an array.")
    return _STORE.site(target, Fix((Edit(end, end, ", ..."),)) if is_bare else None)


def _as_a_store(module: Module, update: ast.AugAssign) -> Fix | None:
    """`b[i, ...] = b[i] + a`, unless it matters that the target is then evaluated twice."""
    start, end = module.span(update.target)[1], module.span(update.value)[0]
    sign, equals, rest = module.document.code[start:end].decode().partition("=")
    is_plain = not any(isinstance(each, ast.Call | ast.NamedExpr | ast.Await) for each in ast.walk(update.target))
    if not (is_plain and equals) or ")" in sign:
        return None
    edits = [wrapping(module, update.target, lambda text: f"{text[:-1]}, ...] = {text}"), Edit(start, end, sign + rest)]
    return Fix((*edits, wrapping(module, update.value, partial(operand, update.value), layer=3)))


RULE = Rule(
    name="numpy-item",
    summary="Write `.item()` where an array of one element stood for a number.",
    description="""\
In `float(a)`, `int(a)` and `b[i] = a`, where the code shows that `a` is an array with a dimension, and that `b[i]` is
one element. In code that is known to be older, the result of `.numpy()` counts as such an array, and
`float(t.numpy())` becomes `float(t)`. There, `b[i] = a` becomes `b[i, ...] = a`, which is right for every rank, if
`a` is computed from `.numpy()`, from an array such as `np.zeros(shape)`, or from the action of an env whose space is a
Box. `b[i] += a` becomes `b[i, ...] = b[i] + a`, and `float(action)` gets `np.asarray(action).item()`. Elsewhere, an
unknown rank gives an unchecked site.

The arguments of `math`'s functions, the values for `"%.2f"`, and the items beside a number in `FloatTensor([...])` are
treated as that of `float`.""",
    gate=(_NUMBER.target,),
    example=Example(
        before="""\
import numpy as np

action = int(np.random.choice(4, size=1))
""",
        after="""\
import numpy as np

action = int(np.random.choice(4, size=1).item())
""",
    ),
    check=check,
    needs_any=("numpy", "Box"),
)
