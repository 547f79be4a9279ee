"""What is in a dict or list, as far as the code spells it out."""

from __future__ import annotations

import ast

from rl_migrate.codemods.analysis.module import Module, last_name
from rl_migrate.codemods.rules._shared.numeric.arrays import arrays_of
from rl_migrate.codemods.rules._shared.numeric.sources import Source, Sources, called_method
from rl_migrate.codemods.rules.base import Context


def contents(context: Context, module: Module, node: ast.expr) -> list[Source]:
    """The sources of a value, and of its items at any depth."""
    sources = arrays_of(context).sources
    found = [each for each in sources.of(module, node) if each]
    for whole in found:
        for where, item in (parts_of(sources, whole.module, whole.node) if whole.item is None else None) or ():
            found += [each for each in sources.of(where, item) if each and each not in found]
    return found


def parts_of(sources: Sources, module: Module, node: ast.AST) -> list[tuple[Module, ast.expr]] | None:
    """What a display holds or is given later. None for anything but a display."""
    if isinstance(node, ast.Dict):
        items = node.values
    elif isinstance(node, ast.List | ast.Tuple):
        items = node.elts
    elif isinstance(node, ast.ListComp | ast.DictComp):
        items = [node.elt if isinstance(node, ast.ListComp) else node.value]
    elif isinstance(node, ast.Call) and sources.names.path(module, node.func) == "builtins.dict":
        items = [*node.args, *(each.value for each in node.keywords)]
    else:
        return None
    added = [(where, each) for where, reader in sources.readers(module, node) for each in _put_in(where, reader)]
    return [*((module, each) for each in items), *added]


def _put_in(module: Module, holder: ast.expr) -> list[ast.expr]:
    call, parent = called_method(module, holder), module.parent(holder)
    if call and last_name(call.func) in ("append", "insert", "extend", "update", "setdefault"):
        return [*call.args[-1:], *(each.value for each in call.keywords)]
    if isinstance(parent, ast.Subscript) and parent.value is holder and isinstance(parent.ctx, ast.Store):
        statement = module.parent(parent)
        return [statement.value] if isinstance(statement, ast.Assign) else []
    return []
