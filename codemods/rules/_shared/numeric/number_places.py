"""The expressions that Python or a library converts to one number."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from rl_migrate.codemods.analysis.calls import has_stars
from rl_migrate.codemods.analysis.module import string_of
from rl_migrate.codemods.rules._shared.numeric.change import Change
from rl_migrate.codemods.rules._shared.numeric.listed import listed_calls
from rl_migrate.codemods.rules._shared.numeric.operands import affordable
from rl_migrate.codemods.rules._shared.numeric.operations import merged
from rl_migrate.codemods.rules._shared.numeric.writing import library_calls
from rl_migrate.codemods.rules.base import Context

_FUNCTIONS, _ROWS = Change("numpy-item"), Change("numpy-item.row")
_SPECIFIER = re.compile(r"%[-+ #0]*\d*(?:\.\d+)?(.)")


def number_places(context: Context) -> Iterator[ast.expr]:
    module = context.module
    for call in library_calls(context, "builtins.float", "builtins.int"):
        yield from call.args if len(call.args) == 1 and not has_stars(call) else ()
    for call, given in listed_calls(context, _FUNCTIONS):
        yield from () if has_stars(call) else given
    for node in module.all(ast.BinOp):
        if isinstance(node.op, ast.Mod) and (text := string_of(node.left)):
            kinds = [kind for kind in _SPECIFIER.findall(text) if kind != "%"]
            values = node.right.elts if isinstance(node.right, ast.Tuple) else [node.right]
            pairs = zip(kinds, values, strict=True) if len(kinds) == len(values) else ()
            yield from (value for kind, value in pairs if kind in "deEfFgGi" and type(value) is not ast.Starred)
    rows = [given[0] for _, given in listed_calls(context, _ROWS) if given]
    rows += [each.value for each in module.all(ast.Assign) if _fills_an_array(context, each.targets[0])]
    for row in (each.elts for each in rows if isinstance(each, ast.List | ast.Tuple)):
        # Beside a number, the other items were numbers too.
        if any(merged(affordable(context, item)).has_rank(0) for item in row):
            yield from (item for item in row if type(item) is not ast.Starred)


def _fills_an_array(context: Context, target: ast.expr) -> bool:
    if not isinstance(target, ast.Subscript) or not isinstance(target.slice, ast.Slice):
        return False
    array = merged(affordable(context, target.value))
    return array.library == "numpy" and array.has_rank(1) and array.dtype is not None
