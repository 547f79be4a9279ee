"""Edits that give a call other arguments, or another callee."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace

from rl_migrate.codemods.analysis.module import root_of
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.expressions import position_of
from rl_migrate.codemods.editing.imports import ImportNode
from rl_migrate.codemods.editing.listing import Item, Listing
from rl_migrate.codemods.editing.reshaping import reshape
from rl_migrate.codemods.rules._shared.spelling import imported_path, same_thing, spell
from rl_migrate.codemods.rules.base import Context
from rl_migrate.codemods.rules.torchrl._shared.path_changes import change_of, is_catalogued


def rebuilt(context: Context, call: ast.Call, change: Callable[[Listing], str | None], *others: Fix) -> Fix:
    """The change sees the call as the other rules leave it, with the keywords that they write."""
    return Fix.joined([Fix((replace(reshape(context.module, call, change), layer=2),)), *others])


def successor(context: Context, path: str, old: ast.expr) -> tuple[str, Fix]:
    """The text for a path, imported beside the import of `old` unless the module has it already."""
    module, root = context.module, root_of(old)
    for binding in module.imports:
        theirs = imported_path(context, binding) or ""
        if is_catalogued(theirs) and same_thing(theirs, path) and change_of(theirs, context.versions) is None:
            path = theirs
    bindings = [each for each in context.names.bindings(module, root) if each] if isinstance(root, ast.Name) else []
    anchor = module.parent(bindings[0].node) if len(bindings) == 1 else None
    if not isinstance(anchor, ImportNode):
        leading = (each for each in module.tree.body if module.span(each) < module.span(old))
        anchor = next((each for each in leading if "torchrl" in (getattr(each, "module", None) or "")), None)
    return spell(context, path, old, anchor)


def releasing(old: ast.expr) -> Fix:
    """The import of a name that an edit takes away goes with its last use."""
    return Fix(releases=(old,) if isinstance(old, ast.Name) else ())


def value_of(item: Item) -> str:
    return item.text.partition("=")[2].strip() if item.keyword else item.value


def take(listing: Listing, name: str) -> str:
    """Remove a keyword, and give the text of its value."""
    position = position_of(listing, name)
    text = value_of(listing.items[position])
    listing.remove(position)
    return text


def add(listing: Listing, name: str, value: str) -> None:
    listing.insert(len(listing.items), f"{name}={value}", name)


def put(item: Item, name: str | None, value: str) -> None:
    item.text, item.keyword, item.bare = f"{name}={value}" if name else value, name, False
