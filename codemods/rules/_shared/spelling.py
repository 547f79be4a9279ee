"""How to write a reference to a library's object at a place in a module, without capturing another name."""

from __future__ import annotations

import ast
import unicodedata
from collections.abc import Callable
from pathlib import PurePath

from rl_migrate.codemods.analysis.module import root_of
from rl_migrate.codemods.analysis.names import External, OwnModule
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Edit, EditError, Fix, Import
from rl_migrate.codemods.editing.imports import ImportNode, as_written
from rl_migrate.codemods.rules.base import Context
from rl_migrate.compat import catalogue


def respell(context: Context, node: ast.Name | ast.Attribute, old: str, new: str) -> Fix:
    """Make an expression that refers to `old` refer to `new`."""
    module, (owner, _, name) = context.module, new.rpartition(".")
    if isinstance(node, ast.Attribute) and old.rpartition(".")[0] == owner and not _is_own_module(context, node.value):
        return Fix((rename_attribute(context, node, name),))
    root = root_of(node)
    imports = [each for each in context.names.bindings(module, root) if each] if isinstance(root, ast.Name) else []
    anchor = module.parent(imports[0].node) if len(imports) == 1 else None
    anchor = anchor if isinstance(anchor, ImportNode) else None
    is_dotted = isinstance(root, ast.Name) and isinstance(anchor, ast.Import) and old.startswith(f"{root.id}.")
    text, needs = spell(context, new, node, anchor, dotted=is_dotted)
    # The import of one of the project's modules may have effects of its own.
    is_kept = not isinstance(root, ast.Name) or text.partition(".")[0] == root.id or _is_own_module(context, root)
    releases = (root,) if isinstance(root, ast.Name) and not is_kept else ()
    return Fix((replacing(context, node, text),), needs.needs, releases=releases)


def _is_own_module(context: Context, node: ast.expr) -> bool:
    return any(isinstance(each, OwnModule) for each in context.names.origins(context.module, node))


def spell(context: Context, path: str, at: ast.AST, anchor: ast.stmt | None, dotted: bool = False) -> tuple[str, Fix]:
    """The text for a path, and the import that it needs. `dotted` prefers `a.b.c` to `from a.b import c`."""
    owner, _, name = path.rpartition(".")
    if owner == "builtins":
        if not is_shadowed(context, name, at):
            return name, Fix()
        dotted = True
    if local := _imported_as(context, path, at):
        return local, Fix()
    top = path.partition(".")[0]
    can_dot = _is_unused(context, top, lambda each: each == top)
    if not (dotted and can_dot) and is_free(context, name, lambda each: same_thing(each, path), anchor):
        return name, Fix(needs=((Import(owner, name), anchor),))
    if can_dot:
        is_loaded = any(_is_in_force(context, each, at) and _loads(each, owner) for each in context.module.imports)
        return path, Fix(needs=() if is_loaded else ((Import(owner), anchor),))
    alias = f"{top}_{name}"
    while not _is_unused(context, alias, lambda each: each == path):
        alias += "_"
    return alias, Fix(needs=((Import(owner, name, alias), anchor),))


def rebind(context: Context, rule: str, binding: Binding, new: str, keep_name: bool = False) -> Fix:
    """Make a `from` import bring `new`. Its uses follow, unless something out of reach relies on the old name."""
    alias, module = binding.node, context.module
    assert isinstance(alias, ast.alias)
    owner, _, name = new.rpartition(".")
    uses = context.names.uses(module, binding)
    if name == binding.name:
        return Fix(replaces=((alias, Import(owner, name, alias.asname and name if alias.name == name else None)),))
    if (
        keep_name
        or alias.asname
        or module.looks_up_names
        or (binding.scope is module.index.top and PurePath(module.file).stem == "__init__")
        or not is_free(context, name, lambda each: same_thing(each, new), module.parent(alias))
        or context.exports.must_stay(module, binding)
        or any(context.names.bindings(module, use) != (binding,) or not _is_only_names(context, use) for use in uses)
        or any(context.ignores.at_node(rule, module, use) for use in uses)
    ):
        return Fix(replaces=((alias, Import(owner, name, binding.name)),))
    return Fix(tuple(replacing(context, use, name) for use in uses), replaces=((alias, Import(owner, name)),))


def rename_attribute(context: Context, node: ast.Attribute, name: str) -> Edit:
    end = context.module.span(node)[1]
    start = end - len(node.attr.encode())
    return Edit(start, end, name if context.module.document.code[start:end] == node.attr.encode() else _refuse)


def replacing(context: Context, node: ast.expr, text: str) -> Edit:
    return Edit(*context.module.span(node), text if _is_only_names(context, node) else _refuse)


def _refuse(_: str) -> str:
    raise EditError("this Python misplaces it, or a comment stands inside it")


def imported_path(context: Context, binding: Binding) -> str | None:
    """The path that an import statement spells out, if it leads out of the project."""
    return context.shared(imported_paths).get(binding)


def imported_paths(context: Context) -> dict[Binding, str]:
    paths = {}
    for binding in context.module.imports:
        statement = context.module.parent(binding.node)
        assert isinstance(statement, ImportNode) and isinstance(binding.node, ast.alias)
        written = as_written(statement, binding.node)
        if not written.module.startswith(".") and is_importable(context, written.module):
            paths[binding] = written.module if written.name in (None, "*") else f"{written.module}.{written.name}"
    return paths


def is_importable(context: Context, path: str) -> bool:
    """None of the project's own modules hides the library."""
    return isinstance(context.names.module_named(context.module, path), External)


def same_thing(one: str, other: str) -> bool:
    if one == other or {one.partition(".")[0], other.partition(".")[0]} - set(catalogue.PACKAGES):
        return one == other
    return (catalogue.canonical(one) or one) == (catalogue.canonical(other) or other)


def is_shadowed(context: Context, name: str, at: ast.AST) -> bool:
    module = context.module
    return any(
        name in scope.bindings
        or any(context.names.star_provides(module, star, name) for star in scope.bindings.get("*", ()))
        for scope in module.index.scope_at[at].visible(name)
    )


def is_free(context: Context, name: str, is_same: Callable[[str], bool], beside: ast.AST | None = None) -> bool:
    """An import of the name, beside a statement or at the top, takes it from nothing else and keeps it."""
    module, names = context.module, context.names
    if not _is_unused(context, name, is_same):
        return False
    if any(name in scope.bindings for scope in module.index.scope_of.values()):
        return True
    start = module.span(beside)[0] if beside else 0
    later = (star for star in module.index.top.bindings.get("*", ()) if module.span(star.node)[0] > start)
    theirs = (star for star in later if names.star_provides(module, star, name) is not False)
    origins = (origin for star in theirs for origin in names.origins_of(module, star, name))
    return all(isinstance(origin, External) and is_same(origin.path) for origin in origins) and (
        not context.exports.would_leak(module, name)
    )


def _is_unused(context: Context, name: str, is_same: Callable[[str], bool]) -> bool:
    """The module uses the name for nothing but the same object. Enough for a name that no star import would bring."""
    module, names = context.module, context.names
    bindings = [each for scope in module.index.scope_of.values() for each in scope.bindings.get(name, ())]
    origins = {origin for each in bindings for origin in names.origins_of(module, each, name)}
    origins.update(origin for read in module.index.reads.get(name, ()) for origin in names.origins(module, read))
    is_mentioned = not bindings and name in module.unseen_uses
    return not is_mentioned and all(isinstance(origin, External) and is_same(origin.path) for origin in origins)


def _imported_as(context: Context, path: str, at: ast.AST) -> str | None:
    for binding in context.module.imports:
        is_from = binding.name != "*" and isinstance(context.module.parent(binding.node), ast.ImportFrom)
        if is_from and imported_path(context, binding) == path and _is_in_force(context, binding, at):
            scopes = context.module.index.scope_at[at].visible(binding.name)
            if [each for scope in scopes for each in scope.bindings.get(binding.name, ())] == [binding]:
                return binding.name
    return None


def _is_in_force(context: Context, binding: Binding, at: ast.AST) -> bool:
    """The import has certainly run when the node does."""
    module, statement = context.module, context.module.parent(binding.node)
    if module.span(statement) > module.span(at) or binding.scope.kind == "class":
        return False
    around = {module.statement(each) for each in (at, *module.ancestors(at))}
    return not around.isdisjoint(module.block(statement))


def _loads(binding: Binding, module: str) -> bool:
    alias = binding.node
    if not isinstance(alias, ast.alias) or alias.asname or not f"{alias.name}.".startswith(f"{module}."):
        return False
    return alias.name.partition(".")[0] not in catalogue.PACKAGES or catalogue.name_change(alias.name) is None


def _is_only_names(context: Context, node: ast.expr) -> bool:
    """Its range holds no comment. Before Python 3.12, a node inside an f-string may also have a wrong range."""
    written = "".join(context.module.text(node).replace("\\", "").split())
    return unicodedata.normalize("NFKC", written) == "".join(ast.unparse(node).split())
