"""Strings that spell a changed path or name of TorchRL or tensordict, with the edit for each."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from rl_migrate.codemods.analysis.module import Module, last_name, string_of
from rl_migrate.codemods.editing.edits import Edit, Fix
from rl_migrate.codemods.rules._shared.numeric.writing import defines
from rl_migrate.codemods.rules._shared.spelling import is_importable
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.torchrl._shared.lost_defaults import is_lost
from rl_migrate.codemods.rules.torchrl._shared.path_changes import PathChange, change_of, change_of_dotted, renaming
from rl_migrate.compat import catalogue
from rl_migrate.compat.catalogue import facts

_IMPORTS_A_PATH = ("import_module", "importorskip", "get_class", "get_method", "get_object")
_TAKES_A_PATH = {"patch", "setattr", "delattr", *_IMPORTS_A_PATH}
_TAKES_OWNER_AND_NAME = {"getattr", "setattr", "delattr", "object", "spy"}


def string_sites(context: Context) -> Iterator[Proposal]:
    module = context.module
    for node, text in module.strings:
        if text not in catalogue.changed_names() and not text.startswith(catalogue.PACKAGES):
            continue
        parent = module.parent(node)
        if node in module.quoted.types or isinstance(parent, ast.Expr | ast.JoinedStr):
            continue
        if text in catalogue.changed_names():
            yield from _member_string(context, node, text)
            yield from _class_name(context, node, text)
        elif (change := change_of_dotted(text.replace(":", "."), context.versions)) and is_importable(context, text):
            is_path, span = _is_taken_as_path(context, node), module.string_span(node)
            if change.new is None or span is None:
                yield Proposal(node, "manual", change.message)
            else:
                new = ":".join(change.new.rsplit(".", 1)) if ":" in text else change.new
                change = _with_defaults(context, text, change)
                yield renaming(node, change, Fix((Edit(*span, new),)), "" if is_path else "this string may be imported")


def _with_defaults(context: Context, path: str, change: PathChange) -> PathChange:
    """No rule sees the call that is made of a string."""
    rows = [row for row in catalogue.default_changes(path) if is_lost(path, row, context.versions) != "no"]
    advice = [f"Pass {row.keyword}={row.old_value} to keep the old default." for row in rows if not row.matters_if]
    return replace(change, caveat=" ".join(filter(None, [change.caveat, *advice])))


def _member_string(context: Context, node: ast.Constant, name: str) -> Iterator[Proposal]:
    """`getattr(torchrl.data, "CompositeSpec")` and `patch.object(...)`."""
    call = context.module.parent(node)
    if not isinstance(call, ast.Call) or call.args[1:2] != [node] or last_name(call.func) not in _TAKES_OWNER_AND_NAME:
        return
    owner = context.names.path(context.module, call.args[0])
    change = change_of(f"{owner}.{name}", context.versions) if owner else None
    if change is None:
        return
    home, _, new = (change.new or "").rpartition(".")
    parts = ast.walk(context.module.statement(call))
    if new != name and any(new in (string_of(part), last_name(part)) for part in parts):
        return  # The code tries both names.
    if home == owner and (span := context.module.string_span(node)):
        yield renaming(node, change, Fix((Edit(*span, new),)))
    else:
        yield Proposal(node, "manual", change.message)


def _class_name(context: Context, node: ast.Constant, name: str) -> Iterator[Proposal]:
    """`type(spec).__name__ == "CompositeSpec"`, which silently turns false."""
    comparison = context.module.parent(node)
    if isinstance(comparison, ast.Tuple | ast.List | ast.Set):
        comparison = context.module.parent(comparison)
    if not isinstance(comparison, ast.Compare) or defines(context.names, name):
        return
    parts = list(ast.walk(comparison))
    if not any(last_name(part) in ("__name__", "__qualname__") for part in parts):
        return
    paths = sorted(path for package in catalogue.PACKAGES for path in facts.namesakes(package, name))
    changes = [change_of(path, context.versions) for path in paths]
    if (change := next(iter(changes), None)) and all(changes) and change.new:
        new, span = change.new.rpartition(".")[2], context.module.string_span(node)
        if span and new not in map(string_of, parts):
            yield renaming(node, change, Fix((Edit(*span, new),)), "this may be the name of another class")


def _is_taken_as_path(context: Context, node: ast.Constant) -> bool:
    parent = context.module.parent(node)
    if isinstance(parent, ast.Call):
        name = context.module.imported_name(parent.func)
        is_patch = isinstance(parent.func, ast.Attribute) and context.module.imported_name(parent.func.value) == "patch"
        return parent.args[:1] == [node] and (name in _TAKES_A_PATH or is_patch)
    if isinstance(parent, ast.keyword) and parent.arg == "target":
        call = context.module.parent(parent)
        return isinstance(call, ast.Call) and context.module.imported_name(call.func) == "patch"
    return is_hydra_target(context.module, node)


def is_hydra_target(module: Module, node: ast.Constant) -> bool:
    parent = module.parent(node)
    if isinstance(parent, ast.Dict):
        return node in parent.values and string_of(parent.keys[parent.values.index(node)]) == "_target_"
    if isinstance(parent, ast.Assign | ast.AnnAssign):
        return last_name(parent.targets[0] if isinstance(parent, ast.Assign) else parent.target) == "_target_"
    return isinstance(parent, ast.keyword) and parent.arg == "_target_"
