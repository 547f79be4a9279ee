"""Arguments that numpy used to convert, and now refuses."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import argument, has_stars, literal
from rl_migrate.codemods.analysis.module import last_name, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import adding, changing, dropping, followed_by
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.iterables import kinds_of
from rl_migrate.codemods.rules._shared.numeric.listed import may_be
from rl_migrate.codemods.rules._shared.numeric.old_dtypes import is_scalar
from rl_migrate.codemods.rules._shared.numeric.operands import affordable, held_in, known
from rl_migrate.codemods.rules._shared.numeric.operations import holds, merged
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls, passed_to, qualified
from rl_migrate.codemods.rules._shared.spelling import rename_attribute, replacing
from rl_migrate.codemods.rules.base import Context, Example, Rule, Suspect

_COUNT, _STACK, _BYTES, _SUM = (Change(f"numpy-arguments.{part}") for part in ("count", "stack", "bytes", "sum"))
_CROSS, _BINS, _WHERE = (Change(f"numpy-arguments.{part}") for part in ("cross", "bins", "where"))
_INDEX, _SEED, _MIXED = (Change(f"numpy-arguments.{part}") for part in ("index", "seed", "mixed"))
_CUTOFF, _BOOL = Change("numpy-arguments.cutoff"), Change("numpy-arguments.bool")
_DONES = Change("numpy-arguments.dones")
_STACKS = [f"numpy.{name}" for name in ("stack", "vstack", "hstack", "dstack", "column_stack", "row_stack")]


def check(context: Context) -> Iterator[Suspect]:
    for change, paths, site_at in (
        (_COUNT, ["numpy.linspace"], _count),
        (_STACK, _STACKS, _stack),
        (_BYTES, ["numpy.fromstring"], _bytes),
        (_SUM, ["numpy.sum"], _sum),
        (_CROSS, ["numpy.cross"], _cross),
        (_BINS, ["numpy.bincount"], _bins),
        (_WHERE, ["numpy.where"], _where),
        (_CUTOFF, ["numpy.linalg.lstsq"], _cutoff),
        (_DONES, _DONES.row.calls, _dones),
        (_SEED, ["random.seed", "random.Random"], _seed),
        (_MIXED, ["numpy.array", "numpy.asarray"], _mixed),
    ):
        if change.is_reached(context):
            yield from filter(None, (site_at(context, call) for call in library_calls(context, *paths)))
    if _INDEX.crossed(context) != "no":
        yield from filter(None, (_index(context, node) for node in context.module.all(ast.Subscript)))
    if _BOOL.crossed(context) != "no":
        yield from _bools(context)


def _cutoff(context: Context, call: ast.Call) -> Suspect | None:
    if has_stars(call) or argument(call, 2, "rcond"):
        return None
    is_old = _CUTOFF.crossed(context) == "yes"
    return (
        _CUTOFF.site(call, Fix((adding(context.module, call, "rcond=-1"),)))
        if is_old
        else _CUTOFF.unchecked(context, call)
    )


def _dones(context: Context, call: ast.Call) -> Suspect | None:
    is_typed = last_name(call.func) not in ("tensor", "as_tensor")
    stated = last_name(argument(call, None, "dtype") or call) or ""
    if len(call.args) != 1 or has_stars(call) or not (is_typed or "int" in stated or stated == "long"):
        return None
    if not any(
        each.library is None or (each.library == "python" and each.rank) for each in affordable(context, call.args[0])
    ):
        return None
    items = held_in(context, call.args[0])
    if any(is_scalar(each, "bool") for each in items) and not any(each.library == "torch" for each in items):
        name, needs = qualified(context, "numpy.array", call)
        return _DONES.site(call, Fix((changing(context.module, call.args[0], f"{name}({{}})".format),), needs.needs))
    return _DONES.unchecked(context, call) if not items or any(each.may_be("numpy", "bool") for each in items) else None


def _bools(context: Context) -> Iterator[Suspect]:
    module = context.module
    pairs = [(each.value, each.slice) for each in module.all(ast.Subscript)]
    pairs += [(each.left, each.right) for each in module.all(ast.BinOp) if isinstance(each.op, ast.Mult)]
    for items, number in pairs:
        is_written = isinstance(number, ast.Constant | ast.Slice | ast.Tuple)
        if not is_written and any(is_scalar(each, "bool") for each in affordable(context, number)):
            if (held := known(context, items)).library == "python" and held.rank and known(context, number).dtype:
                yield _BOOL.site(number, passed_to(context, number, "int"))
            elif held.library is None:
                yield _BOOL.unchecked(context, number)


def _index(context: Context, node: ast.Subscript) -> Suspect | None:
    """A list with lists, arrays or slices in it stood for a tuple."""
    index = node.slice
    if not isinstance(index, ast.List | ast.ListComp | ast.Name):
        return None
    given = merged(affordable(context, index))
    if given.library != "python" or not given.rank or given.has_rank(1) or not may_be(context, node.value, _INDEX):
        return None
    has_slice = isinstance(index, ast.List) and any(
        last_name(getattr(each, "func", index)) == "slice" for each in index.elts
    )
    is_written = all(isinstance(each.node, ast.List) for each in context.graph.known_origins(context.module, index))
    is_proved = (has_slice or given.rank > 1) and is_written and known(context, node.value).library == "numpy"
    if is_proved and _INDEX.crossed(context) == "yes":
        return _INDEX.site(index, passed_to(context, index, "tuple"))
    return _INDEX.unchecked(context, index)


def _seed(context: Context, call: ast.Call) -> Suspect | None:
    if len(call.args) != 1 or has_stars(call):
        return None
    if holds(held := affordable(context, seed := call.args[0]), "numpy", "int"):
        return _SEED.site(seed, passed_to(context, seed, "int"))
    return _SEED.unchecked(context, seed) if any(each.may_be("numpy") for each in held) else None


def _mixed(context: Context, call: ast.Call) -> Suspect | None:
    """Beside a number, an array in a row of numbers must have had one element."""
    stated, row = argument(call, 1, "dtype"), call.args[0] if call.args else None
    if (
        not stated
        or not isinstance(row, ast.List | ast.Tuple)
        or (string_of(stated) or last_name(stated) or "O").startswith(("O", "object"))
    ):
        return None
    parts = {part: merged(affordable(context, part)) for part in row.elts}
    arrays = [part for part, held in parts.items() if held.library == "numpy" and held.rank]
    if arrays and any(held.has_rank(0) for held in parts.values()) and known(context, call).dtype:
        return _MIXED.site(call, Fix.joined(followed_by(context.module, part, ".item()") for part in arrays))
    may_differ = any(held.may_be("numpy") and not held.has_rank(0) for held in parts.values())
    return (
        _MIXED.unchecked(context, call)
        if may_differ and len(parts) > 1 and not all(held.rank for held in parts.values())
        else None
    )


def _count(context: Context, call: ast.Call) -> Suspect | None:
    count = argument(call, 2, "num")
    if count is None or isinstance(count, ast.Starred):
        return None
    dtype, fix = known(context, count).dtype, passed_to(context, count, "int")
    if dtype is None:
        return _COUNT.unproved(context, count, fix)
    return _COUNT.site(count, fix) if dtype == "float64" else None


def _stack(context: Context, call: ast.Call) -> Suspect | None:
    given = argument(call, 0, "arrays", "tup")
    if given is None or isinstance(given, ast.Starred) or not (kinds := kinds_of(context, given) - {"sequence"}):
        return None
    fix = passed_to(context, given, "list")
    if isinstance(given, ast.GeneratorExp):  # The only argument's parentheses are those of the call.
        form = "([{}])" if context.module.span(given)[1] == context.module.span(call)[1] else "[{}]"
        fix = Fix((changing(context.module, given, lambda text: form.format(text[1:-1])),))
    return _STACK.unproved(context, given, fix) if kinds == {"unknown"} else _STACK.site(given, fix)


def _bytes(context: Context, call: ast.Call) -> Suspect | None:
    module, separator = context.module, argument(call, 3, "sep")
    if has_stars(call) or (separator and string_of(separator) != ""):
        return None
    if len(call.args) not in (1, 2, 3) or not isinstance(call.func, ast.Attribute):
        return _BYTES.site(call, None)
    if any(_makes_text(origin.node) for origin in context.graph.known_origins(module, call.args[0])):
        return _BYTES.site(call, None, "A str needs .encode() first.")
    copied = replace(changing(module, call, "{}.copy()".format), layer=1)
    edits = [dropping(module, call, "sep")] if separator else []
    edits += [rename_attribute(context, call.func, "frombuffer"), copied]
    return _BYTES.site(call, Fix(tuple(edits)))


def _makes_text(node: ast.AST) -> bool:
    is_written = isinstance(node, ast.JoinedStr) or string_of(node) is not None
    return is_written or last_name(getattr(node, "func", node)) in ("str", "decode", "format")


def _sum(context: Context, call: ast.Call) -> Suspect | None:
    kinds = kinds_of(context, call.args[0]) if len(call.args) == 1 and not call.keywords else set()
    if kinds == {"generator"}:
        name, needs = qualified(context, "builtins.sum", call)
        return _SUM.site(call, Fix((replacing(context, call.func, name),), needs.needs))
    if "generator" in kinds:
        return _SUM.site(call, None, doubt="On some paths this is no generator.")
    return _SUM.unchecked(context, call) if "unknown" in kinds else None


def _cross(context: Context, call: ast.Call) -> Suspect | None:
    graph, vectors = context.graph, (argument(call, 0, "a"), argument(call, 1, "b"))
    has_axis = len(call.args) > 2 or any(keyword.arg not in ("a", "b") for keyword in call.keywords)
    lengths = [
        {_last_length(getattr(origin, "node", None)) for origin in graph.origins(context.module, vector)}
        for vector in vectors
        if vector and not has_axis
    ]
    if any(2 in possible for possible in lengths):
        return _CROSS.site(call, None, doubt="" if {2} in lengths else "On some paths the vectors are longer.")
    return None if lengths == [{3}, {3}] else _CROSS.unchecked(context, call)


def _last_length(node: ast.AST | None) -> int | None:
    match node:
        case ast.Call(func=function, args=[given, *_]) if last_name(function) in ("array", "asarray"):
            return _last_length(given)
        case ast.List(elts=items) | ast.Tuple(elts=items) if items and ast.Starred not in map(type, items):
            # Two names may be two rows, but a number beside them shows that they are elements.
            has_number = any(isinstance(literal(item), int | float) for item in items)
            return len(items) if has_number else _last_length(items[0])
        case ast.Subscript(slice=ast.Tuple(elts=[*_, index]) | index):
            is_head = isinstance(index, ast.Slice) and not index.step and (not index.lower or literal(index.lower) == 0)
            end = literal(index.upper) if is_head and isinstance(index, ast.Slice) and index.upper else None
            return end if isinstance(end, int) and end > 0 else None
    return None


def _bins(context: Context, call: ast.Call) -> Suspect | None:
    given = known(context, call.args[0]) if call.args and not has_stars(call) else None
    is_refused = given and given.library == "python" and given.is_float
    return _BINS.site(call, None, "Write np.array(x).astype(int).") if is_refused else None


def _where(context: Context, call: ast.Call) -> Suspect | None:
    for number, array in (call.args[1:], call.args[:0:-1]) if len(call.args) == 3 and not has_stars(call) else ():
        if (
            isinstance(value := literal(number), int)
            and not 0 <= value <= 255
            and known(context, array).dtype == "uint8"
        ):
            return _WHERE.site(call, None)
    return None


RULE = Rule(
    name="numpy-arguments",
    summary="Pass what numpy no longer converts: a list to `np.stack`, an integer to `np.linspace`.",
    description="""\
`np.stack` and its kin get a list in place of a generator, a `map` or a dict's values. `np.sum` of a generator becomes
Python's `sum`, which is what it called. `np.fromstring` of bytes becomes `np.frombuffer(...).copy()`.

In code that is known to be older than the change, an unknown value gets `list()` or `int()` too, harmlessly.

A list of lists or slices as an index becomes a tuple. An array of one element in a row of numbers gets `.item()`, and
a numpy integer for `random.seed` gets `int()`, as does a numpy bool that indexes or repeats a list. In code that is
known to be older than numpy 2, `lstsq` gets `rcond=-1`. A list of numpy's bools for `torch.ByteTensor` and its kin
becomes an array.

`np.cross` of vectors with two elements, `np.bincount` of a list of floats, and `np.where` with a `uint8` and a number
that does not fit it are reported.""",
    gate=(_COUNT.target,),
    example=Example(
        before="""\
import numpy as np

frames = np.stack(np.full(2, step) for step in range(4))
""",
        after="""\
import numpy as np

frames = np.stack([np.full(2, step) for step in range(4)])
""",
    ),
    check=check,
    needs_any=("numpy",),
)
