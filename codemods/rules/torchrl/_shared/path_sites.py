"""Every place where a module spells a changed path of TorchRL or tensordict, with the edit for it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.module import Module, last_name, root_of
from rl_migrate.codemods.analysis.names import External, Origin, OwnModule
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Fix, Import
from rl_migrate.codemods.rules._shared.spelling import imported_path, rebind, respell, same_thing
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.torchrl._shared.kept_names import change_here
from rl_migrate.codemods.rules.torchrl._shared.path_changes import PathChange, change_of, renaming
from rl_migrate.codemods.rules.torchrl._shared.path_strings import string_sites
from rl_migrate.codemods.rules.torchrl._shared.settled import is_settled
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue.lineage import thing_at

RENAMING_RULE = "torchrl-name"


def path_sites(context: Context) -> list[Proposal]:
    sites = [*_imports(context), *_attributes(context), *_through_stars(context), *string_sites(context)]
    return [each for each in sites if not is_settled(context, each.at)]


def _imports(context: Context) -> Iterator[Proposal]:
    for binding in context.module.imports:
        path = imported_path(context, binding) or _imported_through_stars(context, binding)
        change = change_here(context, path) if path else None
        if not path or not change or _goes_with_its_uses(context, binding):
            continue
        row = catalogue.name_change(path)
        if binding.name == "*" or (row and row.is_module):
            yield _module_import(context, binding, path, change)
        elif change.new:
            merged = _with_merger(context, binding, path, change)
            fix = rebind(context, RENAMING_RULE, binding, change.new, keep_name=merged is not change)
            yield renaming(binding.node, merged, fix)
        else:
            yield Proposal(binding.node, "manual", change.message)
            if row and row.still_imports:
                yield from _calls_of(context, binding, change)


def _goes_with_its_uses(context: Context, binding: Binding) -> bool:
    uses = context.names.uses(context.module, binding) if binding.name != "*" else []
    is_unused = bool(uses) and all(is_settled(context, use) for use in uses)
    return is_unused and not context.exports.must_stay(context.module, binding)


def _imported_through_stars(context: Context, binding: Binding) -> str | None:
    statement = context.module.parent(binding.node)
    if not isinstance(statement, ast.ImportFrom) or not isinstance(binding.node, ast.alias):
        return None
    if binding.node.name not in catalogue.changed_names():
        return None
    return _behind_stars(context, context.names.source_of(context.module, statement), binding.node.name)


def _behind_stars(context: Context, origin: Origin, name: str) -> str | None:
    """A library's path that one of the project's modules passes on by a star import, and will no longer find."""
    lender = context.names.project.module_at(origin.place) if isinstance(origin, OwnModule) else None
    if lender is None or name in lender.index.top.bindings or _is_imported_by_name(context, lender, name, set()):
        return None
    first, *others = context.names.member(origin, name)
    return first.path if isinstance(first, External) and not others else None


def _with_merger(context: Context, binding: Binding, path: str, change: PathChange) -> PathChange:
    """Two classes that became one can no longer be told apart, as keys or by `isinstance`."""
    if change.caveat or not catalogue.is_class(path) or not _is_compared(context, binding):
        return change
    for other in context.module.imports:
        theirs = imported_path(context, other) or path
        is_twin = catalogue.name_change(theirs) and same_thing(theirs, path) and thing_at(theirs) != thing_at(path)
        if is_twin and _is_compared(context, other):
            return replace(change, caveat=f"{other.name} becomes the same class; check code that tells the two apart.")
    return change


def _is_compared(context: Context, binding: Binding) -> bool:
    parents = {context.module.parent(use): use for use in context.names.uses(context.module, binding)}
    return any(
        isinstance(parent, ast.Compare)
        or (isinstance(parent, ast.Dict) and use in parent.keys)
        or (isinstance(parent, ast.Call) and use in parent.args[1:] and last_name(parent.func) == "isinstance")
        for parent, use in parents.items()
    )


def _calls_of(context: Context, binding: Binding, change: PathChange) -> Iterator[Proposal]:
    """Such an import works, so the place to mend is where the name is built."""
    for use in context.names.uses(context.module, binding):
        parent = context.module.parent(use)
        if isinstance(parent, ast.ClassDef) or (isinstance(parent, ast.Call) and parent.func is use):
            yield Proposal(use, "manual", change.message)


def _module_import(context: Context, binding: Binding, path: str, change: PathChange) -> Proposal:
    alias = binding.node
    assert isinstance(alias, ast.alias)
    is_plain = isinstance(context.module.parent(alias), ast.Import)
    new: Import | None
    if is_plain and not alias.asname:
        # Only the top package gets a name, and each attribute chain is mended where it stands.
        stays = change.new and change.new.startswith(f"{binding.name}.")
        new = Import(change.new if stays and change.new else binding.name)
    elif change.new is None:
        uses = context.names.uses(context.module, binding)
        changes = [_attribute_change(context, context.module.parent(use)) for use in uses]
        all_move = changes and all(each and each.new for each in changes)
        if not all_move or context.exports.must_stay(context.module, binding):
            return Proposal(alias, "manual", change.message)
        return Proposal(alias, "fix", f"{path} is gone; its names are imported from where they are now", Fix())
    elif binding.name == "*":
        new = Import(change.new, "*")
    elif is_plain or "." not in change.new:
        new = Import(change.new, None, binding.name)
    else:
        owner, _, name = change.new.rpartition(".")
        new = Import(owner, name, None if name == binding.name else binding.name)
    return Proposal(alias, "fix", change.message, Fix(replaces=((alias, new),)))


def _attribute_change(context: Context, node: ast.AST) -> PathChange | None:
    path = context.names.path(context.module, node) if isinstance(node, ast.Attribute) else None
    return change_here(context, path) if path else None


def _attributes(context: Context) -> Iterator[Proposal]:
    module, handled, changed = context.module, set(), catalogue.changed_names()
    for node in module.all(ast.Attribute):  # outer ones come first
        if node in handled:
            handled.add(node.value)
            continue
        if node.attr in changed and isinstance(root_of(node), ast.Name):
            owner = _library_module(context, node.value, node.attr)
        else:
            owner = context.names.path(module, node.value) if last_name(node.value) in changed else None
        change = change_here(context, f"{owner}.{node.attr}") if owner else None
        if change is None:
            continue
        handled.add(node.value)
        if change.new is None:
            yield Proposal(node, "manual", change.message)
        elif isinstance(node.ctx, ast.Load):
            yield renaming(node, change, respell(context, node, f"{owner}.{node.attr}", change.new))
        else:
            yield Proposal(node, "manual", f"{change.message}. Assign to the name that the code under patch looks up.")


def _library_module(context: Context, node: ast.expr, name: str) -> str | None:
    """The module from which `node.name` comes."""
    for origin in context.names.origins(context.module, node):
        if starred := _behind_stars(context, origin, name):
            return starred.rpartition(".")[0]
    path = context.names.path(context.module, node)
    # Following `self.x` is costly, and `self.x.stack` is hardly ever a module's.
    if path is None and (isinstance(node, ast.Name) or name[0].isupper()):
        first, *others = context.values.of(context.module, node)
        path = first.path if isinstance(first, External) and not others else None
    return path


def _through_stars(context: Context) -> Iterator[Proposal]:
    module, names = context.module, context.names
    if "*" not in module.index.top.bindings:
        return
    for name in sorted(catalogue.changed_names() & module.index.reads.keys()):
        for node in module.index.reads[name]:
            bindings = names.bindings(module, node)
            if not all(each is None or each.name == "*" for each in bindings):
                continue
            origins = names.origins(module, node)
            paths = sorted(each.path for each in origins if isinstance(each, External))
            change = change_here(context, paths[0]) if paths else None
            if change is None or _is_imported_by_name(context, module, name, set()):
                continue
            if change.new is None:
                yield Proposal(node, "manual", change.message)
            elif not _star_will_provide(context, node, paths[0]):
                is_certain = all(isinstance(each, External) for each in origins)
                doubt = "" if is_certain else "another star import may bind the name too"
                yield renaming(node, change, respell(context, node, paths[0], change.new), doubt)


def _is_imported_by_name(context: Context, module: Module, name: str, seen: set[Module]) -> bool:
    """One of the project's modules behind the stars imports it, and goes on handing it out under this name."""
    seen.add(module)
    statements = (each for each in module.all(ast.ImportFrom) if each.names[0].name == "*")
    sources = (context.names.source_of(module, each) for each in statements)
    others = [context.names.project.module_at(each.place) for each in sources if isinstance(each, OwnModule)]
    return any(
        name in other.index.top.bindings or _is_imported_by_name(context, other, name, seen)
        for other in others
        if other and other not in seen
    )


def _star_will_provide(context: Context, node: ast.Name, path: str) -> bool:
    module = change_of(path.rpartition(".")[0], context.versions)
    change = change_of(path, context.versions)
    return bool(module and change and change.new == f"{module.new}.{node.id}")
