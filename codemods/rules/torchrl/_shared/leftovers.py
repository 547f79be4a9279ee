"""Takes the import of a name that is gone out of a module's way: only the code that uses the name need fail."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import Module
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing import statements
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.rules._shared.spelling import imported_path
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.torchrl._shared.kept_names import change_here
from rl_migrate.codemods.rules.torchrl._shared.path_changes import exists
from rl_migrate.codemods.rules.torchrl._shared.settled import is_settled, settler
from rl_migrate.compat import catalogue


def leftovers(context: Context) -> Iterator[Proposal]:
    module = context.module
    for binding in module.imports:
        path, alias, statement = imported_path(context, binding), binding.node, module.parent(binding.node)
        change = change_here(context, path) if path and isinstance(statement, ast.ImportFrom) else None
        if not path or not change or change.new or not _is_own_affair(context, binding):
            continue
        assert isinstance(alias, ast.alias)
        uses = context.names.uses(module, binding)
        edited = {use: site for use in uses if (site := settler(context, use)) and (site.exact or site.tolerant)}
        left = [use for use in uses if use not in edited]
        # An unsafe edit may or may not be made, so it is not known where the import will be needed.
        is_sure = all(site.affected == site.is_old == "yes" for site in edited.values())
        if not uses:
            yield Proposal(alias, "fix", f"{path} is gone, and nothing uses the import", Fix(replaces=((alias, None),)))
        elif left and is_sure and not exists(path, context.versions) and not _is_module(path):
            places = _places(module, left)
            line = f"from {path.rpartition('.')[0]} import {ast.unparse(alias)}"
            edits = tuple(statements.before(module, each, [line]) for each in places)
            if places:
                message = f"{path} does not import, so the import moves into the functions that use it"
                yield Proposal(alias, "fix", message, Fix(edits, replaces=((alias, None),)))
            unreported = (use for use in places.values() if not is_settled(context, use))
            yield from (Proposal(use, "manual", change.message) for use in unreported)


def _is_module(path: str) -> bool:
    row = catalogue.name_change(path)
    return bool(row and row.is_module)


def _is_own_affair(context: Context, binding: Binding) -> bool:
    module = context.module
    statement = module.parent(binding.node)
    lines = module.document.code.splitlines()
    is_marked = any(b"noqa" in lines[each.lineno - 1] for each in (statement, binding.node) if hasattr(each, "lineno"))
    return (
        statement in module.tree.body
        and binding.name != "*"
        and module.index.top.bindings[binding.name] == [binding]
        and not (is_marked and not context.names.uses(module, binding))
        and not (module.looks_up_names or module.file.stem == "__init__" or context.exports.must_stay(module, binding))
    )


def _places(module: Module, uses: list[ast.Name]) -> dict[ast.stmt, ast.Name]:
    """The statements before which the import must stand, each with its first use. Empty if one use has none."""
    places: dict[ast.stmt, ast.Name] = {}
    for use in sorted(uses, key=module.span):
        place = _place(module, use)
        if place is None:
            return {}
        around = {place, *module.ancestors(place)}
        if all(around.isdisjoint(module.block(each)) for each in places):
            places[place] = use
    return places


def _place(module: Module, use: ast.Name) -> ast.stmt | None:
    """Inside a function, and outside its `try`s, which would hide the error."""
    place: ast.stmt | None = None
    for node in module.ancestors(use):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and place:
            return place
        if isinstance(node, ast.stmt) and (place is None or isinstance(node, ast.Try | ast.ClassDef)):
            is_elif = isinstance(node, ast.If) and module.text(node).startswith("elif")
            place = None if is_elif or getattr(node, "decorator_list", None) else node
            place = place if module.index.scope_at[node].kind == "function" else None
    return None
