"""Masks as indices: a store through bytes raises, and other indices may select other elements."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.calls import method_calls
from rl_migrate.codemods.analysis.copies import TENSOR_HELPERS
from rl_migrate.codemods.analysis.module import Module, string_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import changing, followed_by
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.lineage import made_through
from rl_migrate.codemods.rules._shared.numeric.operands import arrays_of, is_followed, known, nearby, possible
from rl_migrate.codemods.rules._shared.numeric.operations import Array, holds, parts_of
from rl_migrate.codemods.rules._shared.spelling import spell
from rl_migrate.codemods.rules.base import Context, Suspect

_STORE, _INDEX = Change("torch-masks.store"), Change("torch-masks.index")
_AS_MASK = f"{TENSOR_HELPERS}.as_mask"
_BYTES = ("ByteTensor", "byte", "uint8")


def converted(context: Context, node: ast.expr, method: str) -> Fix:
    """After the edit that turns the same node into `~mask`."""
    return Fix(tuple(replace(edit, layer=1) for edit in followed_by(context.module, node, f".{method}()").edits))


def stores(context: Context) -> Iterator[Suspect]:
    if not _STORE.is_reached(context):
        return
    names_bytes, crossed = context.names.project.has_any(*_BYTES), _STORE.crossed(context)
    for target, index in _stored_through(context.module):
        # Code that ran on a later release got through with its byte masks.
        if crossed == "no" or not _may_be_bytes(nearby(context, index)):
            continue
        if not is_followed(context, names_bytes):
            yield _STORE.unchecked(context, index)
        elif _may_be_bytes(held := possible(context, index)) and any(
            each.may_be("torch") for each in possible(context, target)
        ):
            yield _store(context, target, index, held)


def _stored_through(module: Module) -> Iterator[tuple[ast.expr, ast.expr]]:
    places = [(each.value, each.slice) for each in module.all(ast.Subscript) if isinstance(each.ctx, ast.Store)]
    puts = method_calls(module, "index_put", "index_put_")
    places += [(method.value, call.args[0]) for method, call in puts if call.args]
    for target, index in places:
        parts = (part for part in parts_of(index) if not isinstance(part, ast.Slice | ast.Starred))
        yield from ((target, part) for part in parts if string_of(part) is None)


def _may_be_bytes(held: frozenset[Array]) -> bool:
    return any(each.may_be("torch", "uint8") or (each.may_be("numpy", "uint8") and each.rank) for each in held)


def _store(context: Context, target: ast.expr, index: ast.expr, held: frozenset[Array]) -> Suspect:
    if holds(held, "torch", "uint8"):
        return _STORE.site(index, converted(context, index, "bool"))
    if holds(held, "numpy", "uint8") and known(context, target).library == "torch":
        name, needs = spell(context, "builtins.bool", index, None)
        return _STORE.site(index, Fix(followed_by(context.module, index, f".astype({name})").edits, needs.needs))
    if not _comes_from_bytes(context, index):
        return _STORE.unchecked(context, index)
    name, needs = spell(context, _AS_MASK, index, None)
    edit = replace(changing(context.module, index, f"{name}({{}})".format), layer=1)
    return _STORE.site(index, Fix((edit,), needs.needs))


def _comes_from_bytes(context: Context, index: ast.expr) -> bool:
    """On some path, as through `.to(device)`, whose argument may as well be a dtype."""
    arrays = arrays_of(context)

    def is_open(module: Module, node: ast.expr) -> bool:
        is_done = isinstance(node, ast.Call) and context.names.path(module, node.func) == _AS_MASK
        return not is_done and arrays.of(module, node).dtype is None

    return any(
        (each.library, each.dtype) == ("torch", "uint8")
        for module, node in made_through(context, index, is_open)
        for each in arrays.possible(module, node)
    )


def numbers_for_masks(context: Context) -> Iterator[Suspect]:
    """Between torch and numpy, a mask was taken for the positions 0 and 1."""
    if _INDEX.crossed(context) == "no" or not is_followed(context, _INDEX.crossed(context) == "yes"):
        return
    for node in context.module.all(ast.Subscript):
        for index in (part for part in parts_of(node.slice) if not isinstance(part, ast.Slice | ast.Constant)):
            mask = known(context, index)
            if mask.dtype == "bool" and mask.is_array and known(context, node.value).library != mask.library:
                yield _INDEX.unchecked(context, index)
