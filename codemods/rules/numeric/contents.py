"""What is in a dict or list, as far as the code spells it out."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.numeric.arrays import arrays_of
from rl_migrate.codemods.rules.numeric.sources import Source, called_method


def contents(context: Context, module: Module, node: ast.expr) -> list[Source]:
    """The sources of a value, and of its items at any depth."""
    sources = arrays_of(context).sources
    found = [each for each in sources.of(module, node) if each]
    for whole in found:
        for where, item in _items(context, whole):
            found += [each for each in sources.of(where, item) if each and each not in found]
    return found


def _items(context: Context, source: Source) -> Iterator[tuple[Module, ast.expr]]:
    module, node = source.module, source.node
    if source.item is not None:
        return
    if isinstance(node, ast.Dict):
        items = node.values
    elif isinstance(node, ast.List | ast.Tuple):
        items = node.elts
    elif isinstance(node, ast.ListComp | ast.DictComp):
        items = [node.elt if isinstance(node, ast.ListComp) else node.value]
    elif isinstance(node, ast.Call) and context.names.path(module, node.func) == "builtins.dict":
        items = [*node.args, *(each.value for each in node.keywords)]
    else:
        return
    yield from ((module, each) for each in items)
    for where, reader in arrays_of(context).sources.readers(module, node):
        yield from ((where, each) for each in _put_in(where, reader))


def _put_in(module: Module, holder: ast.expr) -> list[ast.expr]:
    call, parent = called_method(module, holder), module.parent(holder)
    if call and last_name(call.func) in ("append", "insert", "extend", "update", "setdefault"):
        return [*call.args[-1:], *(each.value for each in call.keywords)]
    if isinstance(parent, ast.Subscript) and parent.value is holder and isinstance(parent.ctx, ast.Store):
        statement = module.parent(parent)
        return [statement.value] if isinstance(statement, ast.Assign) else []
    return []
