"""What the restructuring rules share: finding a library's calls and objects, and spelling their successors."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from rl_migrate.codemods.analysis.kinds import NONE, Instance, Origin, Value
from rl_migrate.codemods.analysis.models.torchrl import Sort, derives
from rl_migrate.codemods.analysis.module import Module, root_of
from rl_migrate.codemods.analysis.names import External
from rl_migrate.codemods.editing.edits import Fix
from rl_migrate.codemods.editing.imports import ImportNode
from rl_migrate.codemods.project.ignores import DIRECTIVE, Ignores
from rl_migrate.codemods.rules._shared.spelling import imported_path, same_thing, spell
from rl_migrate.codemods.rules.base import Context, Proposal
from rl_migrate.codemods.rules.torchrl._shared.invocations import Invocation, invocations
from rl_migrate.codemods.rules.torchrl._shared.path_changes import change_of, is_catalogued
from rl_migrate.compat import catalogue


@dataclass(frozen=True)
class Rewrite(Proposal):
    settles: tuple[ast.AST, ...] = ()
    """The names, arguments and calls that the rules of the catalogue need not report any more."""


def target_has(context: Context, release: str, package: str = "torchrl") -> bool:
    return context.versions.targets[package] >= catalogue.version(release)


def constructions(context: Context, *bases: str) -> Iterator[Invocation]:
    """The calls that reach the constructor of one of the classes, or of a subclass."""
    built = {path for path in context.shared(_built) if any(derives(path, base) for base in bases)}
    for call in context.shared(invocations) if built else ():
        if any(each.method is None and each.path in built for each in call.callees):
            yield call


def _built(context: Context) -> set[str]:
    return {each.path for call in context.shared(invocations) for each in call.callees if each.method is None}


def direct_calls(context: Context, path: str) -> Iterator[ast.Call]:
    """The calls that name the thing itself, by any of its paths."""
    for call in constructions(context, path):
        if same_thing(context.names.path(context.module, call.node.func) or "", path):
            yield call.node


def is_instance(context: Context, value: Value, *bases: str) -> bool:
    paths = context.values.tensordicts.bases(value) if isinstance(value, Instance) else []
    return any(derives(path, base) for path in paths for base in bases)


def values_at(context: Context, node: ast.expr) -> frozenset[Value]:
    """Without None, on which no use would have worked."""
    return context.values.of(context.module, node) - {NONE}


def holds(context: Context, node: ast.expr, sort: Sort) -> list[bool]:
    """For each thing that the expression may hold, whether it is an object of the sort."""
    sort_of = context.values.tensordicts.sort
    return [isinstance(each, Instance) and sort_of(each) == sort for each in values_at(context, node)]


def made_at(context: Context, node: ast.expr, module: Module | None = None) -> list[tuple[Module, ast.expr]]:
    """The expressions that made the value. The node itself stands for None, and for what no expression shows."""
    module = module or context.module
    found = {
        (each.module, each.node)
        if isinstance(each, Origin) and isinstance(each.node, ast.expr) and not each.items
        else (module, node)
        for each in context.graph.origins(module, node)
    }
    if NONE in context.values.of(module, node):
        found.add((module, node))
    return sorted(found, key=lambda each: (each[0].file, each[0].span(each[1])))


def builds_tensordict(context: Context, module: Module, node: ast.AST) -> bool:
    callees = context.values.of(module, node.func) if isinstance(node, ast.Call) else ()
    return bool(callees) and all(
        isinstance(each, External) and derives(each.path, "tensordict.TensorDict") for each in callees
    )


def project_says(context: Context, *words: str) -> bool:
    return context.names.project.has_any(*words)


def context_of(context: Context, module: Module) -> Context:
    """For questions about another file of the project."""
    if module is context.module:
        return context
    ignores = Ignores(module.document, module.comments(DIRECTIVE))
    return Context(module, context.names, context.exports, context.values, context.versions, ignores)


def is_plain(node: ast.expr) -> bool:
    """It can be written twice, as it calls nothing."""
    if isinstance(node, ast.Subscript):
        index = node.slice.operand if isinstance(node.slice, ast.UnaryOp) else node.slice
        return is_plain(node.value) and (isinstance(index, ast.Constant) or is_plain(index))
    return is_plain(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


def same_text(one: ast.AST, other: ast.AST) -> bool:
    return ast.unparse(one) == ast.unparse(other)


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
