"""Calls that make a space which gymnasium refuses, or makes otherwise."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars, literal
from rl_migrate.codemods.analysis.kinds import Origin
from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import wrapping
from rl_migrate.codemods.editing.listing import Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.editing.statements import last_import
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Suspect, answer_of
from rl_migrate.codemods.rules.gym._shared.empty_spaces import may_be_empty
from rl_migrate.codemods.rules.gym._shared.library_calls import LibraryCall
from rl_migrate.codemods.rules.gym._shared.space_bounds import dtype_in, limits_of, numbers_in, pairs
from rl_migrate.codemods.rules.gym._shared.spaces import changed, predates, spaces_in
from rl_migrate.codemods.rules.gym._shared.writing import helper, with_callee

_GIVE_FLOATS = ("ceil", "floor", "sqrt", "rint", "around", "log", "log2", "power", "pow", "float", "array", "asarray")
_GIVE_INTEGERS = ("builtins.int", "builtins.len", "math.ceil", "math.floor")


def made_spaces(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    if ".spaces." in call.path and call.name in _CHECKS:
        yield from _CHECKS[call.name](context, call)


def _box(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    change = next((each for each in ("box_bounds", "box_order") if predates(context, each) != "no"), None)
    if change is None:
        return
    module, given = context.module, (call.argument(0, "low"), call.argument(1, "high"))
    dtype = dtype_in(context, module, call.argument(3, "dtype"), "" if has_stars(call.node) else "float32")
    low, high = (numbers_in(context, module, each) for each in given)
    known, (least, most) = [each for each in (*low, *high) if each is not None], limits_of(dtype or "float64")
    is_refused = (
        any(not (math.isinf(each) or least <= each <= most) for each in known)
        or any(None not in each and (each[0] or 0) > (each[1] or 0) for each in pairs(low, high))
        or (len(low) == 1 and type(low[0]) is bool and isinstance(given[0], ast.Constant))
        or (len(high) == 1 and type(high[0]) is bool and isinstance(given[1], ast.Constant))
    )
    is_endless = any(map(math.isinf, known)) and dtype.startswith(("int", "uint", "bool"))
    fix = with_callee(context, call.node, *helper(context, "old_box", call.node)) if call.is_direct else None
    if is_endless and change == "box_bounds":
        yield changed(context, call.node, "box_infinity", "yes", fix, differs=True)
    elif is_refused:
        yield changed(context, call.node, change, "yes", fix)
    elif None in (*low, *high) or (not dtype and known):
        yield changed(context, call.node, change, "maybe", fix, is_ordinary=True)


def _sized(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    size, change = call.argument(0, "n"), "discrete_size" if call.name == "Discrete" else "binary_size"
    if size is None or predates(context, change) == "no":
        return
    if may_be_empty(context, context.module, call.node, call.skip, call.name):
        if call.is_direct:
            maker = helper(context, "old_discrete" if call.name == "Discrete" else "old_multi_binary", call.node)
            site = changed(context, size, "empty_space", "yes", with_callee(context, call.node, *maker), is_loud=True)
        else:
            site = changed(context, size, "empty_space", "yes" if literal(size) == 0 else "maybe", is_ordinary=True)
        yield site
        if site.exact and site.is_old == "yes":  # The helper also makes an int of the size.
            return
    kinds = _kinds_of_number(context, context.module, size, 0)
    name, needs = spell(context, "builtins.int", size, None)
    fix = Fix((wrapping(context.module, size, f"{name}({{}})".format),), needs.needs)
    if "shape" not in kinds and ("float" in kinds or ("numpy" in kinds and call.name != "Discrete")):
        yield changed(context, size, change, "yes", fix, is_loud=True)
    elif None in kinds:
        yield changed(context, size, change, "maybe", fix, is_ordinary=True)


def _kinds_of_number(context: Context, module: Module, node: ast.expr, depth: int) -> set[str | None]:
    """What goes into it: "int", "float", "numpy" for numpy's integers, "shape", and None for anything else."""
    kinds: set[str | None] = set()
    for source in context.graph.origins(module, node):
        if type(source) is not Origin or source.items or depth > 4:
            is_length = type(source) is Origin and last_name(source.node) == "shape" and len(source.items) == 1
            kinds.add("int" if is_length else None)
            continue
        match source.node:
            case ast.Constant(value):
                kinds.add("float" if isinstance(value, float) else "int")
            case ast.List() | ast.Tuple() | ast.ListComp() | ast.Attribute(attr="shape"):
                kinds.add("shape")
            case ast.BinOp(op=ast.Div()):
                kinds.add("float")
            case ast.BinOp(left, _, right):
                kinds.update(*(_kinds_of_number(context, source.module, each, depth + 1) for each in (left, right)))
            case ast.Attribute(owner, "n") if any(spaces_in(context, owner, source.module) - {"MultiBinary"}):
                kinds.add("numpy")
            case ast.Call():
                kinds.add(_kind_of_result(context, source.module, source.node))
            case _:
                kinds.add(None)
    return kinds


def _kind_of_result(context: Context, module: Module, call: ast.Call) -> str | None:
    path, name = context.names.path(module, call.func) or "", last_name(call.func)
    if path in _GIVE_INTEGERS:
        return "int"
    if name in ("array", "asarray") and not (call.args and isinstance(call.args[0], ast.Constant)):
        return None
    if path.startswith(("numpy.", "math.", "builtins.float")) and name in (*_GIVE_FLOATS, "round"):
        return "float"
    is_reduced = name in ("prod", "sum", "max") and len(call.args) + len(call.keywords) == path.startswith("numpy.")
    return "numpy" if is_reduced or path in ("numpy.int64", "numpy.int32") else None


def _counts(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    dtype = call.argument(1, "dtype")
    if dtype and dtype_in(context, context.module, dtype).startswith("float"):
        yield changed(context, dtype, "float_counts", "yes", is_loud=True)


def _dict(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    module, parts = context.module, call.argument(0, "spaces")
    if parts is None:
        yield from _keywords(context, call)
    elif predates(context, "dict_order") != "no":
        answers = list(_are_parts_of_a_dict(context, module, parts, 0))
        if any(answers) or None in answers:
            name, needs = spell(context, "collections.OrderedDict", parts, last_import(module, parts))
            fix = Fix((wrapping(module, parts, f"{name}({{}})".format),), needs.needs)
            yield changed(context, parts, "dict_order", answer_of(answers), fix, is_ordinary=not any(answers))
        yield from _filled_later(context, call, parts)


def _keywords(context: Context, call: LibraryCall) -> Iterator[Suspect]:
    own = ("seed",) * (predates(context, "seed_argument") != "yes")
    keys = [each.arg for each in call.node.keywords if each.arg not in own]
    if len(call.node.args) > call.skip or (None not in keys and "seed" not in keys and keys == sorted(map(str, keys))):
        return
    name, needs = spell(context, "builtins.dict", call.node, None)

    def gather(listing: Listing) -> None:
        """gymnasium still sorts a mapping."""
        at = next((at for at, item in enumerate(listing.items) if item.keyword in own), None)
        seed = None if at is None else listing.items[at].text
        if at is not None:
            listing.remove(at)
        first = listing.items[call.skip]
        if call.skip:
            first.text = f"{name}({first.text}"
            listing.items[-1].text += ")" + f", {seed}" * bool(seed)
        else:
            listing.opening += f"{name}("
            listing.closing = ")" + f", {seed}" * bool(seed) + listing.closing

    fix = Fix((reshape(context.module, call.node, gather),), needs.needs)
    yield changed(context, call.node, "dict_keywords", "yes", fix)


def _are_parts_of_a_dict(context: Context, module: Module, node: ast.expr, depth: int) -> Iterator[bool | None]:
    """For each origin, whether it is a Dict's `spaces` or a copy of them."""
    for source in context.graph.origins(module, node):
        made = source.node if type(source) is Origin and not source.items and depth < 4 else None
        if isinstance(made, ast.Attribute) and made.attr == "spaces":
            yield True
        elif type(source) is Origin and isinstance(made, ast.Call) and last_name(made.func) in ("copy", "deepcopy"):
            original = made.args[0] if made.args else getattr(made.func, "value", made)
            yield from _are_parts_of_a_dict(context, source.module, original, depth + 1)
        elif isinstance(made, ast.Call):
            yield False if last_name(made.func) in ("dict", "OrderedDict", "list", "zip", "sorted") else None
        else:
            yield False if isinstance(made, ast.Dict | ast.DictComp | ast.List | ast.ListComp | ast.Tuple) else None


def _filled_later(context: Context, call: LibraryCall, parts: ast.expr) -> Iterator[Suspect]:
    """gym kept an OrderedDict itself, where gymnasium takes a copy."""
    module, scopes = context.module, context.module.index.scope_at
    if any(last_name(made.func) == "OrderedDict" for _, made in context.graph.calls(module, parts)):
        for store in (each for each in module.all(ast.Subscript) if not isinstance(each.ctx, ast.Load)):
            is_later = module.span(store) > module.span(call.node) and module.text(store.value) == module.text(parts)
            if is_later and scopes.get(store.value) is scopes.get(parts):
                yield changed(context, store, "dict_copy", "yes")


_CHECKS = {"Box": _box, "Discrete": _sized, "MultiBinary": _sized, "MultiDiscrete": _counts, "Dict": _dict}
