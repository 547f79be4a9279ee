"""Every place where a module spells a changed path of TorchRL or tensordict, with the edit for it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from rl_migrate.codemods.analysis.module import Module, last_name, root_of, string_of
from rl_migrate.codemods.analysis.names import External, OwnModule
from rl_migrate.codemods.analysis.scopes import Binding
from rl_migrate.codemods.editing.edits import Edit, Fix, Import
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.spelling import imported_path, is_fallback, rebind, respell
from rl_migrate.codemods.rules.torchrl.path_fates import (
    Fate,
    exists,
    fate_of,
    fate_of_dotted,
    is_catalogued,
)
from rl_migrate.compat import catalogue

RENAMING_RULE = "torchrl-name"
_TAKES_A_PATH = {
    "patch",
    "setattr",
    "delattr",
    "import_module",
    "importorskip",
    "get_class",
    "get_method",
    "get_object",
}
_TAKES_OWNER_AND_NAME = {"getattr", "setattr", "delattr", "object", "spy"}


def path_sites(context: Context) -> list[Proposal]:
    return [*_imports(context), *_attributes(context), *_through_stars(context), *_strings(context)]


def _imports(context: Context) -> Iterator[Proposal]:
    for binding in context.module.imports:
        path = imported_path(context, binding)
        fate = fate_of(path, context.versions) if path else None
        if not path or not fate:
            continue
        if binding.name != "*" and is_fallback(context, binding, lambda other: exists(other, context.versions)):
            continue
        row = catalogue.name_change(path)
        if binding.name == "*" or (row and row.is_module):
            yield _module_import(context, binding, path, fate)
        elif fate.new:
            yield Proposal(binding.node, "fix", fate.message, rebind(context, RENAMING_RULE, binding, fate.new))
        else:
            yield Proposal(binding.node, "manual", fate.message)
            if row and row.still_imports:
                yield from _calls_of(context, binding, fate)


def _calls_of(context: Context, binding: Binding, fate: Fate) -> Iterator[Proposal]:
    """Such an import works, so the place to mend is where the name is built."""
    for use in context.names.uses(context.module, binding):
        parent = context.module.parent(use)
        if isinstance(parent, ast.ClassDef) or (isinstance(parent, ast.Call) and parent.func is use):
            yield Proposal(use, "manual", fate.message)


def _module_import(context: Context, binding: Binding, path: str, fate: Fate) -> Proposal:
    alias = binding.node
    assert isinstance(alias, ast.alias)
    is_plain = isinstance(context.module.parent(alias), ast.Import)
    new: Import | None
    if is_plain and not alias.asname:
        # Only the top package gets a name, and each attribute chain is mended where it stands.
        stays = fate.new and fate.new.startswith(f"{binding.name}.")
        new = Import(fate.new if stays and fate.new else binding.name)
    elif fate.new is None:
        uses = context.names.uses(context.module, binding)
        fates = [_attribute_fate(context, context.module.parent(use)) for use in uses]
        if (
            not fates
            or not all(each and each.new for each in fates)
            or context.exports.must_stay(context.module, binding)
        ):
            return Proposal(alias, "manual", fate.message)
        return Proposal(alias, "fix", f"{path} is gone; its names are imported from where they are now", Fix())
    elif binding.name == "*":
        new = Import(fate.new, "*")
    elif is_plain or "." not in fate.new:
        new = Import(fate.new, None, binding.name)
    else:
        owner, _, name = fate.new.rpartition(".")
        new = Import(owner, name, None if name == binding.name else binding.name)
    return Proposal(alias, "fix", fate.message, Fix(replaces=((alias, new),)))


def _attribute_fate(context: Context, node: ast.AST) -> Fate | None:
    path = context.names.path(context.module, node) if isinstance(node, ast.Attribute) else None
    return fate_of(path, context.versions) if path else None


def _attributes(context: Context) -> Iterator[Proposal]:
    module, handled = context.module, set()
    for node in module.all(ast.Attribute):  # outer ones come first
        if node in handled:
            handled.add(node.value)
            continue
        if node.attr in catalogue.changed_names() and isinstance(root_of(node), ast.Name):
            owner = _library_module(context, node.value)
        else:
            owner = (
                context.names.path(module, node.value) if last_name(node.value) in catalogue.changed_names() else None
            )
        fate = fate_of(f"{owner}.{node.attr}", context.versions) if owner else None
        if fate is None:
            continue
        handled.add(node.value)
        if _is_probed(context, node):
            continue
        if fate.new is None:
            yield Proposal(node, "manual", fate.message)
        elif isinstance(node.ctx, ast.Load):
            yield Proposal(node, "fix", fate.message, respell(context, node, f"{owner}.{node.attr}", fate.new))
        else:
            yield Proposal(node, "manual", f"{fate.message}. Assign to the name that the code under patch looks up.")


def _library_module(context: Context, node: ast.expr) -> str | None:
    path = context.names.path(context.module, node)
    if path is None and isinstance(node, ast.Name):
        first, *others = context.values.of(context.module, node)
        path = first.path if isinstance(first, External) and not others else None
    return path


def _is_probed(context: Context, node: ast.Attribute) -> bool:
    """The old name is the fallback of code that tries the new one too, or tests for it first."""
    fate = _attribute_fate(context, node)
    wanted = {node.attr, fate.new.rpartition(".")[2] if fate and fate.new else node.attr}
    for each in context.module.ancestors(node):
        if isinstance(each, ast.If | ast.IfExp) and any(string_of(part) in wanted for part in ast.walk(each.test)):
            return any(last_name(part) in wanted - {node.attr} for part in ast.walk(each))
        if isinstance(each, ast.Try) and any(
            last_name(one.type) == "AttributeError" for one in each.handlers if one.type
        ):
            return any(last_name(part) in wanted - {node.attr} for part in ast.walk(each))
    return False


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
            fate = fate_of(paths[0], context.versions) if paths else None
            if fate is None or _is_imported_by_name(context, module, name, set()):
                continue
            if fate.new is None:
                yield Proposal(node, "manual", fate.message)
            elif not _star_will_provide(context, node, paths[0]):
                is_certain = all(isinstance(each, External) for each in origins)
                message = fate.message if is_certain else f"{fate.message}; another star import may bind the name too"
                yield Proposal(
                    node, "fix" if is_certain else "unsafe", message, respell(context, node, paths[0], fate.new)
                )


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
    module = fate_of(path.rpartition(".")[0], context.versions)
    fate = fate_of(path, context.versions)
    return bool(module and fate and fate.new == f"{module.new}.{node.id}")


def _strings(context: Context) -> Iterator[Proposal]:
    module = context.module
    for node, text in module.strings:
        parent = module.parent(node)
        if node in module.quoted.types or isinstance(parent, ast.Expr | ast.JoinedStr):
            continue
        if text in catalogue.changed_names():
            yield from _member_string(context, node, text)
        elif _is_library_path(context, text) and (fate := fate_of_dotted(text.replace(":", "."), context.versions)):
            is_path, span = _is_taken_as_path(context, node), module.string_span(node)
            if fate.new is None or span is None:
                yield Proposal(node, "manual", fate.message)
            else:
                new = ":".join(fate.new.rsplit(".", 1)) if ":" in text else fate.new
                message = fate.message if is_path else f"{fate.message}; this string may be imported"
                yield Proposal(node, "fix" if is_path else "unsafe", message, Fix((Edit(*span, new),)))


def _is_library_path(context: Context, text: str) -> bool:
    return is_catalogued(text) and isinstance(context.names.module_named(context.module, text), External)


def _member_string(context: Context, node: ast.Constant, name: str) -> Iterator[Proposal]:
    """`getattr(torchrl.data, "CompositeSpec")` and `patch.object(...)`."""
    call = context.module.parent(node)
    if not isinstance(call, ast.Call) or call.args[1:2] != [node] or last_name(call.func) not in _TAKES_OWNER_AND_NAME:
        return
    owner = context.names.path(context.module, call.args[0])
    fate = fate_of(f"{owner}.{name}", context.versions) if owner else None
    if fate is None:
        return
    home, _, new = (fate.new or "").rpartition(".")
    if (
        any(new in (string_of(each), last_name(each)) for each in ast.walk(context.module.statement(call)))
        and new != name
    ):
        return
    if home == owner and (span := context.module.string_span(node)):
        yield Proposal(node, "fix", fate.message, Fix((Edit(*span, new),)))
    else:
        yield Proposal(node, "manual", fate.message)


def _is_taken_as_path(context: Context, node: ast.Constant) -> bool:
    parent = context.module.parent(node)
    if isinstance(parent, ast.Call):
        name = context.module.imported_name(parent.func)
        is_patch = isinstance(parent.func, ast.Attribute) and context.module.imported_name(parent.func.value) == "patch"
        return parent.args[:1] == [node] and (name in _TAKES_A_PATH or is_patch)
    if isinstance(parent, ast.keyword):
        call = context.module.parent(parent)
        is_patch = isinstance(call, ast.Call) and context.module.imported_name(call.func) == "patch"
        return parent.arg == "_target_" or (parent.arg == "target" and is_patch)
    if isinstance(parent, ast.Dict):
        return any(
            string_of(key) == "_target_" and value is node
            for key, value in zip(parent.keys, parent.values, strict=True)
        )
    if isinstance(parent, ast.Assign | ast.AnnAssign):
        return last_name(parent.targets[0] if isinstance(parent, ast.Assign) else parent.target) == "_target_"
    return False
